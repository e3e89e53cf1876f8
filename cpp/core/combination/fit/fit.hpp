// What one tree and boosting both start from: the loss, the bins, the folds, and the global blend.
#pragma once

#include <optional>
#include <vector>

#include "combination/blend.hpp"
#include "combination/fit/validation.hpp"
#include "combination/leaves/newton.hpp"
#include "data/binned.hpp"

namespace combitree {

struct Problem {
  const Table& table;
  const Predictions& predictions;
  Target target;
  Validation validation;
};

// No option has a default here: those are the Python classes'.
struct FitOptions {
  Formula formula;
  size_t max_leaves, min_leaf;
  size_t max_bins;                  // 0 tries every threshold.
  std::optional<double> shrinkage;  // In rows. Without it, the fit chooses.
  bool fit_intercept, convex;
  std::vector<double> prior;  // For each model, summing to one; or empty.
};

// The rows must be at least one of positive weight. The arguments must outlive it.
struct Fit {
  Fit(const Problem& problem, const FitOptions& options, Workers& workers);
  Fit(const Fit&) = delete;

  LeafOptions leaf_options(double shrinkage) const {
    return {shrinkage, options.min_leaf, options.fit_intercept, options.convex, dependence};
  }
  // The global blend of some rows under a prior. The descent begins at `start`, unless it is empty.
  std::vector<double> root(Rows some, const Prior& under,
                           const std::vector<double>& start = {}) const;
  // For each block, the objective of the rows under these coefficients.
  BlockSums objective(Rows some, const std::vector<double>& coefficients) const;
  // Adds that of at most kLeafBlock rows, once evaluated, to kBlocks sums.
  void add_by_block(const Block& block, double* sums) const;
  // The tree as it is stored: where only the weights' differences matter, they sum to `total`.
  Blend::TreePtr finished(TreeParts parts, double total) const;

  const Problem& problem;
  const FitOptions& options;
  Workers& workers;
  std::vector<Row> rows;  // Those of positive weight.
  Observations seen;
  LossPtr loss;
  // The models that answer some row. The others keep their prior weights.
  std::vector<size_t> recorded;
  Binned binned;
  size_t histogram_bytes;  // What one grower may hold.
  std::vector<Fold> folds;
  std::optional<Inputs> inputs;  // Unless nothing needs the objective.
  BlockSums held_out_weights{};  // Over all folds.
  Prior prior;
  double dependence = 1;                        // See LeafOptions.
  std::vector<std::vector<double>> fold_roots;  // Where one is not known yet, it is empty.
};

}  // namespace combitree
