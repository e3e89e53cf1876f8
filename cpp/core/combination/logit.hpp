// Logit pooling (see logits.hpp for the formula), fitted by penalised log-likelihood.
//
// A region's coefficients come from Newton steps that start at its parent's. Its splits are scored
// by the gain of one more step on each side, from the log loss's gradient g and curvature h at the
// region's own coefficients.
#pragma once

#include "combination/logits.hpp"
#include "combination/pool.hpp"
#include "combination/ridge.hpp"

namespace combitree {

struct LogitOptions {
  double shrinkage = 100;  // In rows.
  bool fit_intercept = true;
  double row_weight = 1;  // Of a typical row. The root's penalty and chance gains scale with it.
};

class LogitPool final : public Pool<float> {
 public:
  LogitPool(const Problem& problem, const Logits& logits, const LogitOptions& options);

  GramShape shape() const override;
  bool is_additive() const override { return false; }
  Leaf<float> fit(const Leaf<float>* parent, Rows rows, Workers& workers) const override;
  size_t statistics(const Leaf<float>& leaf, Rows block, float* out, Row* kept,
                    std::vector<double>& scratch) const override;

 private:
  static constexpr size_t kHeader = 3;  // The numbers before the Newton blocks in moments().

  // The rows' weight, their loss, their total importance, then a Newton block for each group.
  // The curvature, which is the costly part, is copied from `earlier` moments if there are any.
  std::vector<double> moments(const std::vector<double>& coefficients, Rows rows,
                              const std::vector<double>* earlier, Workers& workers) const;
  std::vector<double> descend(std::vector<double>& coefficients, const Leaf<float>* parent,
                              Rows rows, Workers& workers) const;
  std::vector<double> anchor(const Leaf<float>* parent) const;
  void prepare_scan(Leaf<float>& leaf, const double* moments, size_t rows) const;
  bool scans_full_matrix() const;

  const Problem& problem_;
  const Logits& logits_;
  LogitOptions options_;
  size_t inputs_;
  Ridge root_ridge_, ridge_;
};

}  // namespace combitree
