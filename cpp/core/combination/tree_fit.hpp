// Fitting one combination tree: growth, then its shrinkage and size by held-out loss.
// Losses and alphas here are means per unit of row weight.
#pragma once

#include <optional>
#include <vector>

#include "combination/folds.hpp"
#include "combination/formula.hpp"
#include "tree/tree.hpp"

namespace combitree {

struct TreeOptions {
  Formula formula;
  size_t max_leaves = 32;
  double min_leaf = 20;
  size_t max_bins = 64;                 // 0 tries every threshold.
  std::vector<double> shrinkages{100};  // With several, held-out loss chooses.
  std::optional<double> alpha;          // Without it, held-out loss chooses.
  bool fit_intercept = true;
  double row_weight = 1;  // Of a typical row.
};

// The subtrees that pruning passes through, from the whole tree to its root.
struct PruningPath {
  std::vector<double> alphas, leaves, training_losses;
  std::vector<double> held_out_losses;  // Empty if there were no folds.
};

struct TreeFit {
  Tree tree;
  double shrinkage, alpha;
  PruningPath path;
  std::vector<double> model_losses;  // Held out; empty if there were no folds.
  std::vector<double> gains;         // For each feature, the drop in training loss at its splits.
  std::vector<int32_t> saw_missing;  // Features with a split that learnt where missing values go.
};

// With no folds there is nothing to choose by: it takes the first shrinkage, and one leaf.
// Counts each tree grown in workers.progress.
TreeFit fit_tree(const Problem& problem, const std::vector<Fold>& folds, const TreeOptions& options,
                 Workers& workers);

}  // namespace combitree
