// The Newton leaf, for any loss with a gradient g and a curvature h.
//
// Newton block  for one output with inputs u, the Gram matrix [h u u', g u; g u', 0]. Its residual
//               is minus twice the drop in loss that a Newton step promises.
//
// In a single tree, a region's coefficients come from Newton steps that start at its parent's, and
// its splits are scored by one more step on each side. In a round of boosting, g and h are those of
// the model so far and stay fixed, so each leaf is one step.
#pragma once

#include <optional>

#include "combination/inputs.hpp"
#include "combination/leaves/ridge.hpp"

namespace combitree {

struct LeafOptions {
  double shrinkage;  // In rows.
  size_t min_leaf;
  bool fit_intercept, convex;
  double dependence = 1;  // So many rows are one row's worth of evidence on a weight.
};

// What one tree of a boosting round fits.
struct Round {
  size_t output;
  std::vector<size_t> models;  // Those whose weights it moves.
  const float *g, *h;          // By row number, and weighted.
  double dispersion;           // See Criterion::chance_gain.
};

class NewtonLeaf final : public LeafSolver<float> {
 public:
  // The root's descent begins at `start`, if that is not empty.
  NewtonLeaf(const Inputs& inputs, const LeafOptions& options, const Prior& prior,
             std::vector<double> start = {});
  NewtonLeaf(const Inputs& inputs, const LeafOptions& options, Round round);

  GramShape shape() const override;
  bool is_additive() const override { return round_.has_value(); }
  // In a round it leaves the coefficients out: see step().
  Leaf<float> fit(const Leaf<float>* parent, Rows rows, Workers& workers) const override;
  size_t statistics(const Leaf<float>& leaf, Rows block, float* out, Row* kept,
                    Scratch& scratch) const override;

  // The global blend's coefficients.
  std::vector<double> root(Rows rows, Workers& workers) const;
  // In a round, writes the step of rows with these statistics: the intercept's, then its models'.
  void step(const float* sums, float* out) const;

 private:
  struct Moments {
    double loss, importance, squares, curvature;  // Weighted sums; the last two of g^2 and of h.
    std::vector<double> blocks;
  };

  // The curvature, which is the costly part, is copied from `earlier` moments if there are any.
  Moments moments(const std::vector<double>& coefficients, Rows rows, const Moments* earlier,
                  bool is_root, Workers& workers) const;
  Moments descend(std::vector<double>& coefficients, const Leaf<float>* parent, Rows rows,
                  Workers& workers) const;
  Moments solve(std::vector<double>& coefficients, const Leaf<float>* parent, Rows rows,
                Workers& workers) const;
  void prepare_scan(Leaf<float>& leaf, const Leaf<float>* parent, const Moments& moments,
                    size_t rows) const;
  Block block_of(const Leaf<float>& leaf, Rows rows, Scratch& scratch) const;
  bool scans_full_matrix() const;

  const Inputs& data_;
  LeafOptions options_;
  size_t outputs_, inputs_;
  Ridge ridge_, root_ridge_;
  std::vector<double> anchor_, start_;  // Of the root.
  std::optional<Round> round_;
};

// How much each of a block's rows can matter to a split: its weight * sqrt(g'g + sum of h).
void write_importance(const Block& block, float* out);

}  // namespace combitree
