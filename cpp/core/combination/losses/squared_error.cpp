// Squared error. Past a wild error the objective grows only linearly (Huber, 1964), so that a few
// rows cannot decide a region.
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "combination/losses/forecasts.hpp"

namespace combitree {
namespace {

COMBITREE_KERNEL void huber_slopes(Slopes at, float wild) {
  COMBITREE_LANES for (size_t i = 0; i < at.count; ++i) {
    const float error = at.targets[i] - at.scores[i], size = std::abs(error);
    at.h[i] = wild / (size > wild ? size : wild);
    at.g[i] = error * at.h[i];
    at.value[i] = at.g[i] * (error - at.g[i] / 2);
  }
}

class SquaredError final : public ForecastLoss {
 public:
  SquaredError(Formula formula, const Observations* seen) : ForecastLoss(std::move(formula), 2) {
    if (width() != 1) throw std::invalid_argument("a combiner's levels do not match its loss");
    settle(seen);
  }

  void report(const double* answers, const double* y, size_t count, double* out) const override {
    for (size_t i = 0; i < count; ++i) out[i] = (y[i] - answers[i]) * (y[i] - answers[i]);
  }
  void slopes(const Slopes& at) const override {
    dispatch<huber_slopes>(at, static_cast<float>(wild_error()));
  }
  Prices prices() const override { return {20, 16, 64, 0.3, 4}; }
};

}  // namespace

LossPtr make_squared_error(Formula formula, const Observations* seen) {
  return std::make_shared<SquaredError>(std::move(formula), seen);
}

}  // namespace combitree
