// The penalty that holds a region's logit coefficients near its parent's, and Newton steps under
// it.
//
// A model's weight may move for every class at once, at one price, and for each class apart, at
// another. With many classes and few rows, the shared move is the only one that the data can
// afford.
#pragma once

#include <vector>

#include "combination/logits.hpp"

namespace combitree {

class Ridge {
 public:
  // `own` and `shared` are the two prices, in units of log-likelihood.
  Ridge(size_t groups, size_t models, double own, double shared);
  // The penalty that holds a region as firmly as `shrinkage` typical rows would.
  static Ridge of_rows(const Logits& logits, double shrinkage);

  // For input 0, the intercept, or input 1 + model.
  double own(size_t input) const { return input == 0 ? own_ : own_ * weight_scale_; }
  // The price of moving one class's coefficient alone.
  double alone(size_t input) const { return own(input) * (1 - sharing(input)); }

  // `move` is the coefficients less the parent's.
  double penalty(const std::vector<double>& move) const;

  struct Step {
    std::vector<double> change;
    double promised = 0;  // The drop in penalised loss, were the loss quadratic.
  };
  // `moments` holds a block of newton_product form for each group, with g pointing downhill.
  Step step(const double* moments, const std::vector<double>& move) const;

 private:
  double sharing(size_t input) const { return input == 0 ? 0 : own_ / (groups_ * own_ + shared_); }
  std::vector<double> pull(const std::vector<double>& move) const;

  size_t groups_, inputs_;
  double own_, shared_, weight_scale_;
};

}  // namespace combitree
