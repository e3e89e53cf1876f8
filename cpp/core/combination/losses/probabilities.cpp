#include "combination/losses/probabilities.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <stdexcept>

#include "combination/tuning.hpp"

namespace combitree {
namespace {

constexpr double kStray = 1e-6;  // How far below zero floating-point error may take a probability.

// Enough for every class to have been rounded to two decimals.
double slack_for(size_t classes) { return std::min(0.02 + 0.005 * classes, 0.3); }

// Returns false, and changes nothing, if some row is not a distribution.
COMBITREE_KERNEL bool normalise(double* p, size_t classes, size_t count, size_t stride,
                                double slack) {
  double total[kMostSlopeRows];
  int64_t bad = 0;
  std::fill_n(total, count, 0.0);
  for (size_t c = 0; c < classes; ++c)
    for (size_t i = 0; i < count; ++i) {
      const double cell = p[c * stride + i];
      bad |= cell >= -kStray ? 0 : 1;
      total[i] += cell > 0 ? cell : 0;
    }
  for (size_t i = 0; i < count; ++i) {
    bad |= std::abs(total[i] - 1) <= slack ? 0 : 1;
    total[i] = 1 / total[i];
  }
  if (bad) return false;
  for (size_t c = 0; c < classes; ++c)
    for (size_t i = 0; i < count; ++i) {
      const double cell = p[c * stride + i];
      p[c * stride + i] = (cell > 0 ? cell : 0) * total[i];
    }
  return true;
}

std::string with_number(const char* format, double number) {
  char text[160];
  std::snprintf(text, sizeof text, format, number);
  return text;
}

// What is wrong with one row, or nothing.
std::string fault_of(const double* p, size_t classes, size_t stride, bool positive_only) {
  double total = 0;
  for (size_t c = positive_only; c < classes; ++c) {
    const double cell = p[c * stride];
    if (!std::isfinite(cell))
      return std::isnan(cell) ? "has a NaN for only some classes" : "has an infinite value";
    if (cell < -kStray) return with_number("has a negative probability, %g", cell);
    total += std::max(cell, 0.0);
  }
  if (positive_only) return p[0] < -kStray ? with_number("has %g, which is above 1", total) : "";
  if (std::abs(total - 1) <= slack_for(classes)) return "";
  return with_number("sums to %g over the classes, not to 1", total);
}

COMBITREE_KERNEL void negative_logs(double* p, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const double value = -lane_log(p[i] > kLeastProbability ? p[i] : kLeastProbability);
    p[i] = p[i] == p[i] ? value : p[i];
  }
}

}  // namespace

ProbabilityLoss::ProbabilityLoss(Formula formula, const Observations* seen)
    : Loss(std::move(formula)) {
  if (width() < 2) throw std::invalid_argument("a combiner's classes are out of range");
  if (!seen) return;
  class_weights_.resize(width());
  double y[kMostSlopeRows];
  for (size_t at = 0; at < seen->rows.size; at += kMostSlopeRows) {
    const Rows rows = seen->rows.part(at, kMostSlopeRows);
    seen->target.values.gather(rows.data, rows.size, y);
    for (size_t i = 0; i < rows.size; ++i) {
      if (!(y[i] >= 0 && y[i] < width())) throw std::invalid_argument("a label is out of range");
      class_weights_[static_cast<size_t>(y[i])] += seen->target.weights[rows[i]];
    }
  }
}

bool ProbabilityLoss::is_learnt(size_t output) const {
  return outputs() == width() ? class_weights_[output] > 0
                              : class_weights_[0] > 0 && class_weights_[1] > 0;
}

double ProbabilityLoss::smoothing_for(const Observations* seen) {
  if (seen) {
    double rarest = INFINITY, best = INFINITY;
    for (const double weight : class_weights_)
      rarest = weight > 0 ? std::min(rarest, weight) : rarest;
    rarest /= std::accumulate(class_weights_.begin(), class_weights_.end(), 0.0);
    std::vector<double> losses(models()), weights(models());
    for_each_block(*seen, sample_of(seen->rows, tuning::kSettingRows),
                   [&](Reading& reading, const double* y) {
                     for (size_t k = 0; k < models(); ++k) {
                       report(reading.predictions + k * width() * reading.count, y, reading.count,
                              reading.units);
                       for (size_t i = 0; i < reading.count; ++i) {
                         if (std::isnan(reading.units[i])) continue;
                         losses[k] += seen->target.weights[reading.rows[i]] * reading.units[i];
                         weights[k] += seen->target.weights[reading.rows[i]];
                       }
                     }
                   });
    for (size_t k = 0; k < models(); ++k)
      best = weights[k] > 0 ? std::min(best, losses[k] / weights[k]) : best;
    const double least =
        std::min(tuning::kSmoothingShare * rarest, tuning::kSmoothingLoss * best / (width() - 1));
    formula_.settings["smoothing"] = {std::clamp(least, 1e-8, tuning::kMostSmoothing)};
  }
  return setting("smoothing", 1, 1e-12, 1)[0];
}

void ProbabilityLoss::load(const Predictions& predictions, Reading& reading) const {
  const size_t classes = width(), count = reading.count;
  const double slack = slack_for(classes);
  size_t absent[kMostSlopeRows] = {};
  for (size_t model = 0; model < models(); ++model) {
    double* p = reading.predictions + model * classes * count;
    const Numbers* own = &predictions.columns[model * classes];
    for (size_t c = 0; c < classes; ++c) own[c].gather(reading.rows.data, count, p + c * count);
    if (own->is_absent())
      for (size_t i = 0; i < count; ++i) p[i] = 1 - p[count + i];
    if (dispatch<normalise>(p, classes, count, count, slack)) continue;
    for (size_t i = 0; i < count; ++i) {
      size_t gaps = 0;
      for (size_t c = 0; c < classes; ++c) gaps += std::isnan(p[c * count + i]);
      if (gaps == classes) {
        reading.any_absent = true;
        if (++absent[i] == models()) refuse_unanswered(reading.rows[i]);
      } else if (!normalise(p + i, classes, 1, count, slack)) {
        throw std::invalid_argument("probas of model '" + predictions.names[model] + "': row " +
                                    std::to_string(reading.rows[i]) + " " +
                                    fault_of(p + i, classes, count, own->is_absent()) +
                                    "; pass probabilities, such as predict_proba gives" +
                                    (classes == 2 ? ", or set inputs='scores'" : ""));
      }
    }
  }
}

void ProbabilityLoss::fill_absent(Reading& reading) const {
  const size_t count = reading.count;
  for (size_t i = 0; reading.any_absent && i < count; ++i) {
    const auto is_absent = [&](size_t k) {
      return std::isnan(reading.predictions[k * width() * count + i]);
    };
    for (size_t output = 0; output < outputs(); ++output) {
      double* inputs = reading.inputs + output * models() * count + i;
      double sum = 0, present = 0;
      for (size_t k = 0; k < models(); ++k)
        if (!is_absent(k)) sum += inputs[k * count], ++present;
      for (size_t k = 0; k < models(); ++k)
        if (is_absent(k)) inputs[k * count] = sum / present;
    }
  }
}

void ProbabilityLoss::report(const double* answers, const double* y, size_t count,
                             double* out) const {
  for (size_t i = 0; i < count; ++i) out[i] = answers[static_cast<size_t>(y[i]) * count + i];
  dispatch<negative_logs>(out, count);
}

}  // namespace combitree
