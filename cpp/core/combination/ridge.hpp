// The penalty that holds a region's logit coefficients near its parent's, and Newton steps under
// it.
//
// At the root, a model's weight may move for every class at once, at one price, and for each class
// apart, at another. With many classes and few rows, only the shared move can be afforded.
#pragma once

#include <vector>

#include "combination/logits.hpp"

namespace combitree {

class Ridge {
 public:
  // For the global blend, whose anchor is the models' plain mean.
  static Ridge for_root(const Logits& logits, double row_weight);
  // Holds a region as firmly as `shrinkage` typical rows would.
  static Ridge of_rows(const Logits& logits, double shrinkage);

  // The price of moving one class's coefficient: input 0 is the intercept, and the rest are
  // weights.
  double own(size_t input) const { return input == 0 ? intercept_ : weight_; }

  // `move` is the coefficients less the parent's.
  double penalty(const std::vector<double>& move) const;

  struct Step {
    std::vector<double> change;
    double promised = 0;  // The drop in penalised loss, were the loss quadratic.
  };
  // `moments` holds a block of newton_product form for each group, with g pointing downhill.
  Step step(const double* moments, const std::vector<double>& move) const;

 private:
  // A price of p costs p x^2 / 2 in log-likelihood for a move of x. Weights are priced for the
  // unhalved log-odds.
  struct Prices {
    double intercept, weight, shared_weight;
  };

  Ridge(const Logits& logits, Prices prices);
  std::vector<double> pull(const std::vector<double>& move) const;

  size_t groups_, inputs_;
  double intercept_, weight_;
  double sharing_;  // The best shared move is this much of the classes' total move.
};

}  // namespace combitree
