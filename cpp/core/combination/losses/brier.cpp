// The Brier score, as in the ARPACC paper. A model's input is its probability. Weights can be
// negative, so each class is clipped to [floor * the models' mean, 1] before they are scaled to sum
// to one.
#include <algorithm>

#include "combination/losses/probabilities.hpp"

namespace combitree {
namespace {

class Brier final : public ProbabilityLoss {
 public:
  Brier(Formula formula, const Observations* seen)
      : ProbabilityLoss(std::move(formula), seen), floor_(setting("floor", 1, 0, 1)[0]) {
    smoothing_for(seen);  // Unused here, but every classifier reports one.
  }

  size_t outputs() const override { return width() - implied(); }

  void transform(Reading& reading) const override {
    for (size_t output = 0; output < outputs(); ++output)
      for (size_t k = 0; k < models(); ++k)
        std::copy_n(reading.predictions + (k * width() + output + implied()) * reading.count,
                    reading.count, reading.inputs + (output * models() + k) * reading.count);
    fill_absent(reading);
  }

  void finish(Reading& reading) const override {
    const size_t count = reading.count;
    for (size_t i = 0; i < count; ++i) {
      double* own = reading.answers + i;
      if (implied()) own[0] = 1 - (own[count] = own[0]);
      const auto mean = [&](size_t c) {
        double sum = 0, present = 0;
        for (size_t k = 0; k < models(); ++k)
          if (const double p = reading.predictions[(k * width() + c) * count + i]; p == p)
            sum += p, ++present;
        return sum / present;
      };
      bool any = false;
      for (size_t c = 0; c < width(); ++c) any |= own[c * count] > 0;
      double total = 0;
      for (size_t c = 0; c < width(); ++c) {
        double& score = own[c * count];
        if (!any)
          score = mean(c);
        else if (!(score >= floor_))
          score = std::max(floor_ * mean(c), score);
        total += score = std::min(score, 1.0);
      }
      for (size_t c = 0; c < width(); ++c) own[c * count] /= total;
    }
  }

  void report(const double* answers, const double* y, size_t count, double* out) const override {
    for (size_t i = 0; i < count; ++i)
      out[i] = 1 - 2 * answers[static_cast<size_t>(y[i]) * count + i];
    for (size_t c = 0; c < width(); ++c, answers += count)
      for (size_t i = 0; i < count; ++i) out[i] += answers[i] * answers[i];
  }

  void slopes(const Slopes& at) const override {
    const float classes_an_output = implied() ? 2 : 1;
    std::fill_n(at.value, at.count, 0.0f);
    for (size_t output = 0; output < outputs(); ++output)
      for (size_t i = 0, first = output * at.stride; i < at.count; ++i) {
        const float error = (at.targets[i] == static_cast<float>(output + implied())) -
                            std::clamp(at.scores[first + i], 0.0f, 1.0f);
        at.value[i] += classes_an_output * error * error;
        at.g[first + i] = 2 * classes_an_output * error;
        at.h[first + i] = 2 * classes_an_output;
      }
  }

  // In rows of the error matrix: how firmly a prior, if one is given, holds the global blend.
  Prices prices() const override { return {0, 0, 50, 0, 0}; }
  bool has_error_matrix() const override { return true; }

 private:
  // With two classes the second speaks for both.
  size_t implied() const { return width() == 2; }

  double floor_;
};

}  // namespace

LossPtr make_brier(Formula formula, const Observations* seen) {
  return std::make_shared<Brier>(std::move(formula), seen);
}

}  // namespace combitree
