// The pinball loss of quantiles, and absolute error, which is twice that of the median.
//
// The objective rounds the corner at zero. Its curvature is that of reweighted least squares,
// scaled to average the density at the quantile, which is what a Newton step needs.
#include <algorithm>
#include <cmath>

#include "combination/losses/forecasts.hpp"
#include "combination/tuning.hpp"

namespace combitree {
namespace {

COMBITREE_KERNEL void pinball_slopes(Slopes at, const double* levels, size_t count, float corner) {
  std::fill_n(at.value, at.count, 0.0f);
  for (size_t level = 0, first = 0; level < count; ++level, first += at.stride) {
    const auto tilt = static_cast<float>(2 * levels[level] - 1);
    const auto density = static_cast<float>(std::sqrt(levels[level] * (1 - levels[level])));
    COMBITREE_LANES for (size_t i = 0; i < at.count; ++i) {
      const float error = at.targets[first + i] - at.scores[first + i], size = std::abs(error);
      const float inverse = 1 / (size > corner ? size : corner), sign = error * inverse;
      at.g[first + i] = tilt + sign;
      at.h[first + i] = density * inverse;
      at.value[i] += tilt * error + (size > corner ? size : (error * sign + corner) / 2);
    }
  }
}

class Pinball final : public ForecastLoss {
 public:
  Pinball(Formula formula, const Observations* seen, double times)
      : ForecastLoss(std::move(formula), 1),
        levels_(setting("levels", width(), 1e-9, 1 - 1e-9)),
        times_(times) {
    settle(seen);
  }

  void report(const double* answers, const double* y, size_t count, double* out) const override {
    std::fill_n(out, count, 0.0);
    for (const double level : levels_) {
      for (size_t i = 0; i < count; ++i) {
        const double error = y[i] - answers[i];
        out[i] += times_ / width() * error * (error < 0 ? level - 1 : level);
      }
      answers += count;
    }
  }
  void slopes(const Slopes& at) const override {
    dispatch<pinball_slopes>(at, levels_.data(), width(), static_cast<float>(tuning::kCorner));
  }
  // Levels mostly agree on whom to trust, so a weight is dear to move for one alone.
  Prices prices() const override { return {20, 16.0 * width(), 1000, 0.3, 4}; }

 private:
  std::vector<double> levels_;
  double times_;
};

}  // namespace

LossPtr make_quantile(Formula formula, const Observations* seen) {
  return std::make_shared<Pinball>(std::move(formula), seen, 1);
}

LossPtr make_absolute_error(Formula formula, const Observations* seen) {
  formula.settings["levels"] = {0.5};
  return std::make_shared<Pinball>(std::move(formula), seen, 2);
}

}  // namespace combitree
