#pragma once

#include "combination/pool.hpp"

namespace combitree {

// How coefficients turn the models' probabilities into one answer.
struct Formula {
  Pooling pooling = Pooling::logit;
  // Brier pooling clips each class to [floor * the models' mean, 1] before it renormalises.
  double floor = 0;
  // s in logits.hpp. It bounds the say of a model that answers exactly 0 or 1.
  double smoothing = 0.002;

  // Replaces probabilities from Probas::read by what the coefficients multiply.
  void prepare(const Probas& probas, size_t stride, double* p) const;
  // Turns (classes, stride) scores, filled in for each group's class, into probabilities in place.
  void finish(const Probas& probas, const double* p, size_t count, size_t stride,
              double* scores) const;
  // The log loss or the Brier score of the first row of (classes, stride) probabilities.
  double loss(const double* probabilities, size_t classes, size_t stride, int32_t label) const;
};

}  // namespace combitree
