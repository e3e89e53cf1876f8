// A bin of a large table holds many rows, so the best threshold may lie inside one.
#pragma once

#include <vector>

#include "selection/plan.hpp"

namespace combitree::selection {

// Bins for the features that the tree cuts, with all their edges at and around its thresholds. The
// tree's cuts are changed to the same ones in these bins.
std::vector<FeatureBins> finer_bins(Candidate& tree, const Binned& binned, const Table& table);

}  // namespace combitree::selection
