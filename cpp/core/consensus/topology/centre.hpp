// An outline names features only. Everything else that a tree needs comes from its paths' holders.
#pragma once

#include "consensus/topology/paths.hpp"

namespace combitree::consensus {

// Thresholds are the holders' weighted median, among those that leave neither side empty.
// Categories and unplaced rows go by vote, and values are pooled. `weights` are positive.
Tree tree_of(const Paths& paths, const Outline& centre, const std::vector<double>& weights,
             Workers& workers);

}  // namespace combitree::consensus
