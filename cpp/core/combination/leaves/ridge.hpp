// The penalty that holds a region's coefficients near its anchor, and Newton steps under it.
//
// anchor  the parent's coefficients or, for the global blend, the prior weights.
//
// In the global blend a model's weight may move for every output at once, at one price, and for
// each output apart, at another. With many classes and few rows, only the shared move can be
// afforded.
#pragma once

#include <vector>

#include "combination/losses/loss.hpp"

namespace combitree {

struct Prior {
  std::vector<double> weights;  // For each model. They sum to one.
  std::vector<double>
      firmness;  // For the intercept and each model, what its prices are multiplied by.
};

class Ridge {
 public:
  static Ridge for_root(const Loss& loss, const Prior& prior, bool convex);
  // Holds a region as firmly as `shrinkage` typical rows would.
  static Ridge of_rows(const Loss& loss, double shrinkage, double dependence, bool convex);

  // The price of moving one output's coefficient. Input 0 is the intercept.
  double own(size_t input) const { return own_[input]; }
  // `move` is the coefficients less the anchor.
  double penalty(const std::vector<double>& move) const;

  struct Step {
    std::vector<double> change;
    double promised = 0;  // The drop in penalised loss, were the loss quadratic.
  };
  // `moments` holds a Newton block (see newton.hpp) for each output. If it is convex, the step
  // keeps each output's weights at least 0 and summing to one.
  Step step(const double* moments, const std::vector<double>& coefficients,
            const std::vector<double>& move) const;

 private:
  std::vector<double> pull(const std::vector<double>& move) const;

  size_t outputs_ = 0;
  bool convex_ = false;
  std::vector<double> own_;
  double sharing_ = 0;  // The best shared move is this much of the outputs' total move.
};

}  // namespace combitree
