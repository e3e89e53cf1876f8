// Boosted logit pooling. Each fold boosts its own model, all stop where the held-out loss stops
// falling, and their coefficients are averaged.
#pragma once

#include <vector>

#include "combination/blend.hpp"
#include "combination/folds.hpp"

namespace combitree {

struct BoostOptions {
  Formula formula;  // Its pooling must be logit.
  size_t max_rounds = 1000;
  double learning_rate = 0.1;
  size_t max_leaves = 12;
  double min_leaf = 20;
  double shrinkage = 100;
  size_t max_bins = 64;
  bool fit_intercept = true;
  double row_weight = 1;  // Of a typical row.
  uint64_t seed = 0;
};

struct BoostFit {
  Blend blend;
  size_t rounds;
  // Means per unit of row weight; empty if there were no folds.
  std::vector<double> held_out_losses;  // After 0, 1, ... rounds, including those not kept.
  std::vector<double> model_losses;
  std::vector<double> gains;  // For each feature.
};

// With no folds it returns the global blend. Counts each round in workers.progress.
BoostFit fit_boosted(const Problem& problem, const std::vector<Fold>& folds,
                     const BoostOptions& options, Workers& workers);

}  // namespace combitree
