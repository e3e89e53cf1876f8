// The one pruner: minimal cost-complexity pruning (Breiman, Friedman, Olshen and Stone).
#pragma once

#include <vector>

#include "tree/tree.hpp"

namespace combitree {

// loss[node] is the loss of the node's rows if it were a leaf. Returns for each split the least
// alpha at which the smallest subtree that minimises loss + alpha * leaves lacks it. That is never
// negative, never above its parent's, and 0 at a leaf.
std::vector<double> collapse_alphas(const Tree& tree, const std::vector<double>& loss);

// That subtree for one alpha, given collapse_alphas. An alpha of 0 keeps every split.
Tree prune(const Tree& tree, const std::vector<double>& collapse, double alpha);

// For each of the ascending `alphas`, the sum of `values` over the leaves that prune() leaves.
std::vector<double> leaf_sums(const Tree& tree, const std::vector<double>& collapse,
                              const std::vector<double>& values, const std::vector<double>& alphas);

// The alphas at which the pruned tree changes, from 0 up.
std::vector<double> path_alphas(const Tree& tree, const std::vector<double>& collapse);

}  // namespace combitree
