#include "combination/formula.hpp"

#include <algorithm>
#include <cmath>

#include "combination/logits.hpp"

namespace combitree {

void Formula::prepare(const Probas& probas, size_t stride, double* p) const {
  if (pooling == Pooling::brier) return;
  for (size_t model = 0; model < probas.models(); ++model)
    dispatch<to_logits>(p + (model * probas.classes + probas.class_of(0)) * stride,
                        probas.groups() * stride, logit_scale(probas.groups()), smoothing);
}

void Formula::finish(const Probas& probas, const double* p, size_t count, size_t stride,
                     double* scores) const {
  const size_t classes = probas.classes;
  if (classes == 2)
    for (size_t i = 0; i < count; ++i)
      scores[i] = pooling == Pooling::logit ? 0 : 1 - scores[stride + i];
  if (pooling == Pooling::logit) return dispatch<softmax<double>>(scores, classes, count, stride);

  for (size_t i = 0; i < count; ++i) {
    const auto mean = [&](size_t c) {
      double sum = 0;
      for (size_t k = 0; k < probas.models(); ++k) sum += p[(k * classes + c) * stride + i];
      return sum / probas.models();
    };
    double* own = scores + i;
    bool any = false;
    for (size_t c = 0; c < classes; ++c) any |= own[c * stride] > 0;
    double total = 0;
    for (size_t c = 0; c < classes; ++c) {
      double& score = own[c * stride];
      if (!any)
        score = mean(c);
      else if (!(score >= floor))
        score = std::max(floor * mean(c), score);
      total += score = std::min(score, 1.0);
    }
    for (size_t c = 0; c < classes; ++c) own[c * stride] /= total;
  }
}

double Formula::loss(const double* probabilities, size_t classes, size_t stride,
                     int32_t label) const {
  if (pooling == Pooling::logit) return -std::log(std::max(probabilities[label * stride], 1e-15));
  double loss = 1 - 2 * probabilities[label * stride];
  for (size_t c = 0; c < classes; ++c)
    loss += probabilities[c * stride] * probabilities[c * stride];
  return loss;
}

}  // namespace combitree
