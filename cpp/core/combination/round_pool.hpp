// The statistics of one boosting tree: a Newton step for one class, from the current scores.
#pragma once

#include <vector>

#include "combination/logits.hpp"
#include "combination/pool.hpp"
#include "combination/ridge.hpp"

namespace combitree {

// A tree adjusts the weights of at most this many models, so its cost does not grow with them.
constexpr size_t kMostRoundModels = 5;

// The log loss's downhill gradient and its curvature at one row, weighted.
struct Slope {
  float g, h;
};

struct RoundInputs {
  size_t group = 0;
  std::vector<size_t> models;     // Those that this tree adjusts.
  const Slope* slopes = nullptr;  // By row number.
  bool fit_intercept = true;
  double chance_gain = 1;
};

class RoundPool final : public Pool<float> {
 public:
  RoundPool(Weights weights, const Logits& logits, const Ridge& ridge, RoundInputs inputs);

  GramShape shape() const override { return {1, inputs_.models.size() + 2}; }
  bool is_additive() const override { return true; }
  // Leaves the coefficients out, since only the final leaves need them: see step().
  Leaf<float> fit(const Leaf<float>* parent, Rows rows, Workers& workers) const override;
  size_t statistics(const Leaf<float>& leaf, Rows block, float* out, Row* kept,
                    std::vector<double>& scratch) const override;

  // Writes `rate` times the rows' Newton step into their places among 1 + all models' coefficients.
  void step(Rows rows, double rate, Workers& workers, double* coefficients) const;

 private:
  Weights weights_;
  const Logits& logits_;
  RoundInputs inputs_;
  Criterion<float> criterion_;
};

}  // namespace combitree
