// The models' log-odds, and the way back from scores to probabilities.
//
//   score_c = b_c + sum over models k of w_kc * z_kc,   z = ln((p + s) / (1 - p + s)) / 2
//
// and the answer is the softmax of the scores. With two classes the core keeps only their
// difference, so there z is not halved and the softmax is a sigmoid.
#pragma once

#include <memory>

#include "combination/probas.hpp"
#include "runtime/vector_math.hpp"

namespace combitree {

inline double logit_scale(size_t groups) { return groups == 1 ? 1 : 0.5; }

COMBITREE_KERNEL void to_logits(double* p, size_t count, double scale, double smoothing) {
  for (size_t i = 0; i < count; ++i)
    p[i] = scale * lane_log((p[i] + smoothing) / (1 - p[i] + smoothing));
}

constexpr size_t kMostSoftmaxRows = 256;

// Turns (groups, stride) scores into probabilities in place, for the first `count` rows.
template <class Real>
COMBITREE_KERNEL void softmax(Real* scores, size_t groups, size_t count, size_t stride) {
  if (groups == 1) {
    for (size_t i = 0; i < count; ++i) scores[i] = 1 / (1 + lane_exp(-scores[i]));
    return;
  }
  Real top[kMostSoftmaxRows], total[kMostSoftmaxRows];
  for (size_t i = 0; i < count; ++i) top[i] = scores[i], total[i] = 0;
  for (Real* own = scores; own != scores + groups * stride; own += stride)
    for (size_t i = 0; i < count; ++i) top[i] = own[i] > top[i] ? own[i] : top[i];
  for (Real* own = scores; own != scores + groups * stride; own += stride)
    for (size_t i = 0; i < count; ++i) total[i] += own[i] = lane_exp(own[i] - top[i]);
  for (size_t i = 0; i < count; ++i) total[i] = 1 / total[i];
  for (Real* own = scores; own != scores + groups * stride; own += stride)
    for (size_t i = 0; i < count; ++i) own[i] *= total[i];
}

// Every training row's z, in single precision.
class Logits {
 public:
  Logits(const Probas& probas, double smoothing, Workers& workers);

  size_t models() const { return models_; }
  size_t groups() const { return groups_; }
  // One for each model.
  const float* of(size_t group, size_t row) const {
    return values_.get() + (group * rows_ + row) * models_;
  }

 private:
  size_t rows_, models_, groups_;
  std::unique_ptr<float[]> values_;
};

}  // namespace combitree
