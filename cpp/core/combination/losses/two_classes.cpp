#include "combination/losses/two_classes.hpp"

#include <algorithm>
#include <stdexcept>

namespace combitree {
namespace {

// From the score in favour of the row's own class, so that neither class loses digits.
COMBITREE_KERNEL void logistic_slopes(Slopes at, float learnt) {
  COMBITREE_LANES for (size_t i = 0; i < at.count; ++i) {
    const float sign = 2 * at.targets[i] - 1, against = lane_exp(-sign * at.scores[i]);
    const float right = 1 / (1 + against), wrong = learnt * against * right;
    at.g[i] = sign * wrong;
    at.h[i] = right * wrong;
    at.value[i] = learnt * lane_log(1 + against);
  }
}

}  // namespace

TwoClasses::TwoClasses(Formula formula, const Observations* seen)
    : ProbabilityLoss(std::move(formula), seen) {
  if (width() != 2) throw std::invalid_argument("a combiner's classes do not match its loss");
}

void TwoClasses::transform(Reading& reading) const {
  for (size_t k = 0; k < models(); ++k)
    dispatch<log_odds>(reading.predictions + (2 * k + 1) * reading.count, reading.count, 1.0,
                       smoothing_, reading.inputs + k * reading.count);
  fill_absent(reading);
}

void TwoClasses::finish(Reading& reading) const {
  std::copy_n(reading.answers, reading.count, reading.answers + reading.count);
  std::fill_n(reading.answers, reading.count, 0.0);
  dispatch<softmax<double>>(reading.answers, size_t{2}, reading.count, reading.count);
}

void TwoClasses::slopes(const Slopes& at) const {
  dispatch<logistic_slopes>(at, is_learnt(0) ? 1.0f : 0.0f);
}

// A region's are one row's curvature, where p is near 0.95 and the log-odds are near their limit.
Prices TwoClasses::prices() const { return {4, 16, 64, 0.05, 3.2}; }

LossPtr make_two_classes(Formula formula, const Observations* seen) {
  auto loss = std::make_shared<TwoClasses>(std::move(formula), seen);
  loss->smooth(seen);
  return loss;
}

}  // namespace combitree
