// Fitting one combination tree: growth, then its shrinkage and size by the held-out objective.
// Losses and alphas here are means per unit of row weight.
#pragma once

#include <optional>
#include <vector>

#include "combination/fit/fit.hpp"

namespace combitree {

// The subtrees that pruning passes through, from the whole tree to its root.
struct PruningPath {
  std::vector<double> alphas, leaves;
  std::vector<double> training_losses;  // The objective.
  std::vector<double> held_out_losses;  // As reported. Empty if nothing was validated.
};

struct TreeFit {
  Blend blend;
  double shrinkage, alpha;
  PruningPath path;
  std::vector<double> gains;         // For each feature, the drop in the objective at its splits.
  std::vector<int32_t> saw_missing;  // Features with a split that learnt where missing values go.
  size_t folds;                      // Those that grew a tree.
  std::vector<int32_t> recurrences;  // For each split, in how many of them it recurs.
};

// Without `alpha`, validation chooses; with no folds either, it keeps one leaf.
// Counts each tree grown in workers.progress.
TreeFit fit_tree(const Fit& fit, std::optional<double> alpha);

}  // namespace combitree
