#include "combination/losses/forecasts.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace combitree {
namespace {

constexpr double kLargest = 1e150;  // Its square is finite.

// Reorders the values.
double median_of(double* values, size_t count) {
  double* upper = values + count / 2;
  std::nth_element(values, upper, values + count);
  return count % 2 ? *upper : *std::max_element(values, upper) / 2 + *upper / 2;
}

COMBITREE_KERNEL bool all_ordinary(const double* cells, size_t count) {
  int64_t odd = 0;
  for (size_t i = 0; i < count; ++i) odd |= std::abs(cells[i]) <= kLargest ? 0 : 1;
  return !odd;
}

// Replaces (models, count) forecasts by their gaps to the centre, which are 0 where absent. Gaps
// are taken from one of the forecasts first, so that equal ones leave no rounding error.
COMBITREE_KERNEL void centre_on_mean(double* __restrict p, size_t models, size_t count,
                                     double* __restrict centre, double* __restrict spread,
                                     double share) {
  double sum[kMostSlopeRows], present[kMostSlopeRows];
  for (size_t i = 0; i < count; ++i) centre[i] = p[i], sum[i] = present[i] = 0;
  for (double* own = p; own != p + models * count; own += count)
    for (size_t i = 0; i < count; ++i) centre[i] = centre[i] == centre[i] ? centre[i] : own[i];
  for (double* own = p; own != p + models * count; own += count)
    for (size_t i = 0; i < count; ++i) {
      const double gap = own[i] - centre[i];
      sum[i] += gap == gap ? gap : 0;
      present[i] += gap == gap ? 1 : 0;
    }
  for (size_t i = 0; i < count; ++i) centre[i] += sum[i] / present[i], sum[i] = 0;
  for (double* own = p; own != p + models * count; own += count)
    for (size_t i = 0; i < count; ++i) {
      const double gap = own[i] - centre[i];
      own[i] = gap == gap ? gap : 0;
      sum[i] += std::abs(own[i]);
    }
  for (size_t i = 0; i < count; ++i) spread[i] += share * sum[i] / present[i];
}

COMBITREE_KERNEL void divide_by_units(double* __restrict gaps, size_t lines, size_t count,
                                      const double* units) {
  double inverse[kMostSlopeRows];
  for (size_t i = 0; i < count; ++i) inverse[i] = units[i] > 1e-150 ? 1 / units[i] : 0;
  for (; lines-- > 0; gaps += count)
    for (size_t i = 0; i < count; ++i) gaps[i] *= inverse[i];
}

}  // namespace

void ForecastLoss::load(const Predictions& predictions, Reading& reading) const {
  const size_t count = reading.count, lines = models() * width();
  for (size_t line = 0; line < lines; ++line)
    predictions.columns[line].gather(reading.rows.data, count, reading.predictions + line * count);
  if (dispatch<all_ordinary>(reading.predictions, lines * count)) return;
  reading.any_absent = true;
  for (size_t i = 0; i < count; ++i)
    for (size_t level = 0; level < width(); ++level) {
      bool answered = false;
      for (size_t k = 0; k < models(); ++k) {
        const double forecast = reading.predictions[(k * width() + level) * count + i];
        answered |= !std::isnan(forecast);
        if (std::abs(forecast) > kLargest)
          throw std::invalid_argument(
              "predictions of model '" + predictions.names[k] + "': row " +
              std::to_string(reading.rows[i]) +
              " is infinite or beyond 1e150; use NaN where a model gave no answer");
      }
      if (!answered) refuse_unanswered(reading.rows[i]);
    }
}

void ForecastLoss::clip_forecasts(Reading& reading) const {
  const size_t count = reading.count;
  double values[kMostModels];
  for (size_t level = 0; level < width(); ++level)
    for (size_t i = 0; i < count; ++i) {
      double* p = reading.inputs + level * models() * count + i;
      size_t present = 0;
      for (size_t k = 0; k < models(); ++k) present += !std::isnan(values[present] = p[k * count]);
      const double median = median_of(values, present);
      for (size_t k = 0; k < present; ++k) values[k] = std::abs(values[k] - median);
      const double reach = clip_ * median_of(values, present);
      for (size_t k = 0; k < models(); ++k)
        p[k * count] = std::clamp(p[k * count], median - reach, median + reach);
    }
}

void ForecastLoss::measure(Reading& reading) const {
  const size_t count = reading.count;
  for (size_t level = 0; level < width(); ++level)
    for (size_t k = 0; k < models(); ++k)
      std::copy_n(reading.predictions + (k * width() + level) * count, count,
                  reading.inputs + (level * models() + k) * count);
  if (clip_ > 0) clip_forecasts(reading);
  std::fill_n(reading.units, count, 0.0);
  for (size_t level = 0; level < width(); ++level)
    dispatch<centre_on_mean>(reading.inputs + level * models() * count, models(), count,
                             reading.centres + level * count, reading.units, 1.0 / width());
}

void ForecastLoss::transform(Reading& reading) const {
  measure(reading);
  for (size_t i = 0; i < reading.count; ++i)
    reading.units[i] = by_spread_ ? unit_ * reading.units[i] : unit_;
  dispatch<divide_by_units>(reading.inputs, models() * width(), reading.count, +reading.units);
  double* own = reading.inputs + models() * reading.count;
  for (size_t i = 0; !level_.empty() && i < reading.count; ++i)
    own[i] = std::clamp((reading.centres[i] - level_[0]) / level_[1], -level_[2], level_[2]);
}

void ForecastLoss::finish(Reading& reading) const {
  const size_t count = reading.count;
  for (size_t level = 0; level < width(); ++level)
    for (size_t i = 0, first = level * count; i < count; ++i)
      reading.answers[first + i] =
          reading.centres[first + i] + reading.units[i] * reading.answers[first + i];
  for (size_t i = 0; width() > 1 && i < count; ++i) {
    double sorted[kMostWidth];
    for (size_t level = 0; level < width(); ++level)
      sorted[level] = reading.answers[level * count + i];
    std::sort(sorted, sorted + width());
    for (size_t level = 0; level < width(); ++level)
      reading.answers[level * count + i] = sorted[level];
  }
}

// A row's pull on the coefficients is its error times its inputs. The objective bounds the first,
// and the weight here the second. Far beyond that, the row is scaled down to suit single precision.
void ForecastLoss::prepare(Reading& reading, const double* y, double* targets,
                           double* weights) const {
  const size_t count = reading.count, lines = models() * width();
  double largest[kMostSlopeRows] = {};
  for (size_t line = 0; line < lines; ++line)
    for (size_t i = 0; i < count; ++i)
      largest[i] = std::max(largest[i], std::abs(reading.inputs[line * count + i]));
  for (size_t i = 0; i < count; ++i) {
    const double unit = reading.units[i];
    double scale = unit > 1e-150 ? 1 / unit : 0;
    if (largest[i] > 100 * wild_input_) {
      const double shrink = 100 * wild_input_ / largest[i];
      for (size_t line = 0; line < lines; ++line) reading.inputs[line * count + i] *= shrink;
      scale *= shrink, largest[i] *= shrink;
    }
    if (by_spread_ && !levels_scales_)
      weights[i] = std::min(weights[i] * raised(unit / usual_unit_), wild_stake_);
    if (largest[i] > wild_input_) weights[i] *= wild_input_ / largest[i];
    if (scale == 0) weights[i] = 0;
    const double reach = 30 * wild_error_ + 3 * largest[i];
    for (size_t level = 0; level < width(); ++level)
      targets[level * count + i] =
          std::clamp((y[i] - reading.centres[level * count + i]) * scale, -reach, reach);
  }
}

}  // namespace combitree
