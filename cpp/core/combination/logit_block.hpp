// One block of training rows under given logit coefficients, laid out for vector lanes.
#pragma once

#include "combination/logits.hpp"
#include "combination/pool.hpp"

namespace combitree {

// Every array has `stride` entries for each of its rows. Padding has weight zero.
struct LogitBlock {
  LogitBlock(const Problem& problem, const Logits& logits, bool fit_intercept,
             const double* coefficients, Rows rows, std::vector<double>& scratch);

  // The weighted log loss.
  double loss() const;
  // Adds to a block of newton_product form for each group.
  void add_moments(double* moments, bool with_curvature) const;

  size_t groups, inputs, stride;
  double* u;           // (groups, inputs): the intercept's input, then each model's logit.
  double* g;           // (groups): [y = c] - p(c).
  double* h;           // (groups): p(c) (1 - p(c)).
  double* weight;      // The sample weight.
  double* importance;  // How much a row can matter to a split: its weight * sqrt(g'g + sum of h).
  double* likelihood;  // p(y).
  double* spare;       // Two more.
};

}  // namespace combitree
