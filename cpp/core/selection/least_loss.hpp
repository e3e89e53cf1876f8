// The search's objective for selection: a leaf costs the least of its options' summed losses.
#pragma once

#include <vector>

#include "search/objective.hpp"

namespace combitree::selection {

// `losses` is (rows, options), weighted and not negative.
MakeObjective least_loss_objective(const Binned& binned, const std::vector<double>& losses,
                                   size_t options, LeastLeaf least);

}  // namespace combitree::selection
