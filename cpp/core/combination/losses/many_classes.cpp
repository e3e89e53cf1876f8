// The log loss for three classes or more. The answer is the softmax of a score for each class. A
// model's input is ln(p + s), with s the smoothing, so a weight of 1 passes the model through.
#include <algorithm>

#include "combination/losses/probabilities.hpp"

namespace combitree {
namespace {

COMBITREE_KERNEL void logs(const double* p, size_t count, double smoothing, double* out) {
  for (size_t i = 0; i < count; ++i) out[i] = lane_log(p[i] + smoothing);
}

// `barred` is far below zero for a class that no row has, which conditions on the others.
COMBITREE_KERNEL void softmax_slopes(Slopes at, size_t classes, const float* barred) {
  for (size_t c = 0; c < classes; ++c)
    COMBITREE_LANES for (size_t i = 0; i < at.count; ++i) at.g[c * at.stride + i] =
        at.scores[c * at.stride + i] + barred[c];
  softmax(at.g, classes, at.count, at.stride);
  std::fill_n(at.value, at.count, 0.0f);
  for (size_t c = 0; c < classes; ++c) {
    float *g = at.g + c * at.stride, *h = at.h + c * at.stride;
    const auto own = static_cast<float>(c);
    COMBITREE_LANES for (size_t i = 0; i < at.count; ++i) {
      const float p = g[i], is_own = at.targets[i] == own ? 1 : 0;
      at.value[i] += is_own * p;
      g[i] = is_own - p;
      h[i] = p * (1 - p);
    }
  }
  COMBITREE_LANES for (size_t i = 0; i < at.count; ++i) at.value[i] = -lane_log(at.value[i]);
}

class ManyClasses : public ProbabilityLoss {
 public:
  ManyClasses(Formula formula, const Observations* seen)
      : ProbabilityLoss(std::move(formula), seen), smoothing_(smoothing_for(seen)) {
    for (size_t c = 0; seen && c < width(); ++c) barred_.push_back(is_learnt(c) ? 0 : -1e4f);
  }

  void transform(Reading& reading) const override {
    for (size_t c = 0; c < width(); ++c)
      for (size_t k = 0; k < models(); ++k)
        input(reading.predictions + (k * width() + c) * reading.count, reading.count,
              reading.inputs + (c * models() + k) * reading.count);
    fill_absent(reading);
  }
  void finish(Reading& reading) const override {
    dispatch<softmax<double>>(reading.answers, width(), reading.count, reading.count);
  }
  void slopes(const Slopes& at) const override {
    dispatch<softmax_slopes>(at, width(), barred_.data());
  }
  Prices prices() const override { return {12, 3, 64, 0.05, 2.4}; }
  double step_length() const override { return 0.7; }

 protected:
  virtual void input(const double* p, size_t count, double* out) const {
    dispatch<logs>(p, count, smoothing_, out);
  }

  double smoothing_;

 private:
  std::vector<float> barred_;
};

// The formula of models in format 1 files: half of each class's log-odds against the rest.
class OneAgainstRest final : public ManyClasses {
  using ManyClasses::ManyClasses;
  void input(const double* p, size_t count, double* out) const override {
    dispatch<log_odds>(p, count, 0.5, smoothing_, out);
  }
};

}  // namespace

LossPtr make_many_classes(Formula formula, const Observations* seen) {
  return std::make_shared<ManyClasses>(std::move(formula), seen);
}

LossPtr make_one_against_rest(Formula formula, const Observations* seen) {
  return std::make_shared<OneAgainstRest>(std::move(formula), seen);
}

}  // namespace combitree
