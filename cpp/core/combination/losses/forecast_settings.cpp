// How a ForecastLoss learns its settings, from a sample of the training rows.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "combination/losses/forecasts.hpp"
#include "combination/tuning.hpp"

namespace combitree {
namespace {

using Values = std::vector<double>;

// Of the positive values, or 0 if there are none.
double quantile_of(Values values, double share) {
  values.erase(std::remove_if(values.begin(), values.end(), [](double v) { return !(v > 0); }),
               values.end());
  if (values.empty()) return 0;
  const auto at = values.begin() + static_cast<ptrdiff_t>(share * (values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

// The mean, with each value counting for at most `most`. NaN counts as `otherwise` does.
double capped_mean(const Values& values, double most, const Values& otherwise) {
  double sum = 0;
  for (size_t i = 0; i < values.size(); ++i)
    sum += std::min(std::isnan(values[i]) ? otherwise[i] : values[i], most);
  return sum / static_cast<double>(values.size());
}

// Of logarithms, each held near the first and last percentiles so that no wild row decides.
double held_variance(Values values) {
  const auto tail = static_cast<ptrdiff_t>((values.size() + 48) / 100);
  std::nth_element(values.begin(), values.begin() + tail, values.end());
  const double low = values[tail] - tuning::kWildLog;
  std::nth_element(values.begin(), values.end() - 1 - tail, values.end());
  const double high = *(values.end() - 1 - tail) + tuning::kWildLog,
               count = static_cast<double>(values.size());
  double sum = 0, squares = 0;
  for (const double value : values) {
    const double held = std::clamp(value, low, high);
    sum += held, squares += held * held;
  }
  return (squares - sum * sum / count) / count;
}

// The variance of the sizes' logarithms, less that of the sizes as multiples of the spreads.
double variance_explained(const Values& sizes, const Values& spreads) {
  Values logs, relative;
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (!(sizes[i] > 1e-300 && spreads[i] > 1e-300)) continue;
    logs.push_back(lane_log(sizes[i]));
    relative.push_back(logs.back() - lane_log(spreads[i]));
  }
  if (2 * logs.size() <= sizes.size()) return 0;
  return held_variance(std::move(logs)) - held_variance(std::move(relative));
}

}  // namespace

void ForecastLoss::settle(const Observations* seen) {
  if (seen) {
    const std::vector<Row> sample = sample_of(seen->rows, tuning::kSettingRows);
    const bool may_clip = models() >= 3 && !formula_.settings.count("clip");
    clip_ = may_clip ? tuning::kClip : 0;  // Or a wild forecast would pass for a larger series.
    learn_units(*seen, sample);
    if (may_clip) learn_clip(*seen, sample);
    if (may_clip && clip_ == 0) learn_units(*seen, sample);
    if (formula_.settings.erase("level") && width() == 1 && !levels_scales_)
      learn_level(*seen, sample);
    formula_.settings["clip"] = {clip_};
    formula_.settings["unit"] = {unit_};
    formula_.settings["by_spread"] = {by_spread_ ? 1.0 : 0.0};
  }
  clip_ = setting("clip", 1, 0, 1e6)[0];
  unit_ = setting("unit", 1, 1e-150, 1e151)[0];
  by_spread_ = setting("by_spread", 1, 0, 1)[0] > 0;
  if (!formula_.settings.count("level")) return;
  level_ = setting("level", 3, -1e151, 1e151);
  if (width() > 1 || !(level_[1] > 0 && level_[2] > 0))
    throw std::invalid_argument("a combiner's level is out of range");
}

// From the middle eight tenths of the centres, which are 2.56 normal deviations wide.
void ForecastLoss::learn_level(const Observations& seen, Rows sample) {
  Values centres;
  for_each_block(seen, sample, [&](Reading& reading, const double*) {
    measure(reading);
    centres.insert(centres.end(), reading.centres, reading.centres + reading.count);
  });
  std::sort(centres.begin(), centres.end());
  const size_t count = centres.size();
  const double scale = (centres[count * 9 / 10] - centres[count / 10]) / 2.56;
  if (scale > 1e-150 && models() < kMostModels)
    formula_.settings["level"] = {centres[count / 2], scale, tuning::kWild};
}

// Clipping would silence a lone model that is right, so it must beat every single model as well as
// the plain mean. No few rows may decide that.
void ForecastLoss::learn_clip(const Observations& seen, Rows sample) {
  clip_ = 0;
  std::vector<Values> losses(models() + 2);  // Each model's, the mean's, and the clipped mean's.
  for_each_block(seen, sample, [&](Reading& reading, const double* y) {
    const size_t count = reading.count;
    Values weights(count), own(count);
    measure(reading);
    for (size_t i = 0; i < count; ++i)
      weights[i] = seen.target.weights[reading.rows[i]] /
                   (levels_scales_ ? raised(reading.units[i]) + 1e-300 : 1);
    const auto add = [&](size_t which, const double* answers) {
      report(answers, y, count, own.data());
      for (size_t i = 0; i < count; ++i) losses[which].push_back(weights[i] * own[i]);
    };
    for (size_t k = 0; k < models(); ++k) add(k, reading.predictions + k * width() * count);
    add(models(), reading.centres);
    clip_ = tuning::kClip;
    measure(reading);
    clip_ = 0;
    add(models() + 1, reading.centres);
  });
  const Values& plain = losses[models()];
  const double most = raised(tuning::kWild) * quantile_of(plain, 0.9);
  const double clipped = capped_mean(losses.back(), most, plain);
  const auto is_beaten = [&](const Values& other) {
    return clipped < (1 - tuning::kClipGain) * capped_mean(other, most, plain);
  };
  if (std::all_of(losses.begin(), losses.end() - 1, is_beaten)) clip_ = tuning::kClip;
}

void ForecastLoss::learn_units(const Observations& seen, Rows sample) {
  std::vector<Values> errors(models() + 1);  // Each model's at the middle level, then the centre's.
  Values spreads, gaps, weights;
  for_each_block(seen, sample, [&](Reading& reading, const double* y) {
    measure(reading);
    const size_t count = reading.count, middle = width() / 2;
    for (size_t i = 0; i < count; ++i) {
      for (size_t k = 0; k < models(); ++k)
        errors[k].push_back(
            std::abs(y[i] - reading.predictions[(k * width() + middle) * count + i]));
      errors.back().push_back(std::abs(y[i] - reading.centres[middle * count + i]));
      double& gap = gaps.emplace_back();
      for (size_t line = 0; line < models() * width(); ++line)
        gap = std::max(gap, std::abs(reading.inputs[line * count + i]));
      spreads.push_back(reading.units[i]);
      weights.push_back(seen.target.weights[reading.rows[i]]);
    }
  });
  const size_t count = spreads.size();
  Values& central = errors.back();
  by_spread_ = variance_explained(central, spreads) > 0;
  // Where the rows' losses differ mostly by their scale, the largest series would decide alone.
  Values stakes(count);
  for (size_t i = 0; i < count; ++i)
    stakes[i] = central[i] * (power_ == 2 ? std::sqrt(weights[i]) : weights[i]);
  levels_scales_ = by_spread_ && variance_explained(stakes, spreads) > tuning::kScalesDiffer;

  for (size_t i = 0; by_spread_ && i < count; ++i) {
    const double inverse = spreads[i] > 1e-150 ? 1 / spreads[i] : 0;
    for (Values& own : errors) own[i] *= inverse;
    gaps[i] *= inverse;
  }
  // The unit is the error of the best model or of the centre, as a normal deviation. It comes from
  // the mean absolute error, which neither heavy tails nor many exact answers throw off.
  const double wild = tuning::kWild * quantile_of(central, 0.9),
               typical = capped_mean(central, wild, central);
  double least = typical;
  for (const Values& own : errors) least = std::min(least, capped_mean(own, wild, central));
  unit_ = 1.25 * std::max(least, typical / 100);
  if (!(unit_ > 1e-150)) unit_ = std::max(quantile_of(gaps, 0.5), 1e-150);
  wild_error_ = std::max(wild / unit_, tuning::kWild);
  wild_input_ = tuning::kWild * std::max(quantile_of(gaps, 0.9) / unit_, 1.0);
  usual_unit_ = unit_ * quantile_of(spreads, 0.5);
  for (size_t i = 0; by_spread_ && i < count; ++i)
    stakes[i] = weights[i] * raised(unit_ * spreads[i] / usual_unit_);
  wild_stake_ = raised(tuning::kWild) * quantile_of(stakes, 0.9);
}

}  // namespace combitree
