// What the losses of classifiers share: reading probabilities, and the log loss.
#pragma once

#include "combination/losses/loss.hpp"

namespace combitree {

// The log loss counts a smaller probability as this, so that it stays finite.
constexpr double kLeastProbability = 1e-15;

// Turns (classes, stride) scores into probabilities in place, for at most kMostSlopeRows rows.
template <class Real>
COMBITREE_KERNEL void softmax(Real* scores, size_t classes, size_t count, size_t stride) {
  Real top[kMostSlopeRows], total[kMostSlopeRows];
  for (size_t i = 0; i < count; ++i) top[i] = scores[i], total[i] = 0;
  for (Real* own = scores; own != scores + classes * stride; own += stride)
    for (size_t i = 0; i < count; ++i) top[i] = own[i] > top[i] ? own[i] : top[i];
  for (Real* own = scores; own != scores + classes * stride; own += stride)
    for (size_t i = 0; i < count; ++i) total[i] += own[i] = lane_exp(own[i] - top[i]);
  for (size_t i = 0; i < count; ++i) total[i] = 1 / total[i];
  for (Real* own = scores; own != scores + classes * stride; own += stride)
    for (size_t i = 0; i < count; ++i) own[i] *= total[i];
}

// scale * ln((p + s) / (1 - p + s))
COMBITREE_KERNEL void log_odds(const double* p, size_t count, double scale, double smoothing,
                               double* out) {
  for (size_t i = 0; i < count; ++i)
    out[i] = scale * lane_log((p[i] + smoothing) / (1 - p[i] + smoothing));
}

class ProbabilityLoss : public Loss {
 public:
  bool classifies() const override { return true; }
  // Each row is scaled to sum to one. It may be as far off as rounding to two decimals explains.
  void load(const Predictions& predictions, Reading& reading) const override;
  void report(const double* answers, const double* y, size_t count, double* out) const override;
  bool is_learnt(size_t output) const override;

 protected:
  ProbabilityLoss(Formula formula, const Observations* seen);
  // Returns the setting "smoothing", which bounds the say of a model that answers 0 or 1. It is
  // learnt first if there are observations.
  double smoothing_for(const Observations* seen);
  // Gives absent models the mean input of the others.
  void fill_absent(Reading& reading) const;

 private:
  std::vector<double> class_weights_;
};

}  // namespace combitree
