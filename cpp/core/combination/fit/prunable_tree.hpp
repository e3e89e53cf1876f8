// A grown combination tree, ready to prune.
#pragma once

#include <vector>

#include "combination/fit/fit.hpp"
#include "grow/grower.hpp"

namespace combitree {

// Each vector has one entry a node. Losses and alphas are means per unit of row weight.
struct PrunableTree {
  Tree tree;
  std::vector<double> losses;
  std::vector<double> collapse;  // See collapse_alphas.
  std::vector<Split> splits;
};

// `start` is the root's coefficients, if they are known. Counts one step in workers.progress.
PrunableTree grow_prunable(const Fit& fit, Rows rows, double shrinkage,
                           const std::vector<double>& start);

// For each split that `alpha` leaves in `full`, depth first: how many of the others, pruned at
// `their_alpha`, have a split somewhere that parts its rows in much the same way.
std::vector<int32_t> count_recurrences(const Fit& fit, const PrunableTree& full, double alpha,
                                       const std::vector<const PrunableTree*>& others,
                                       double their_alpha);

}  // namespace combitree
