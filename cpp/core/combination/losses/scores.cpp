// Two classes, from scores on any scale and in either direction. Each model's score is first turned
// into a probability by a logistic regression of its own (Platt, 1999):
//
//   log-odds = offset + slope * (score - origin), with the score held between `lowest` and
//   `highest`.
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "combination/losses/two_classes.hpp"
#include "data/bins.hpp"

namespace combitree {
namespace {

constexpr const char* kNames[] = {"origin", "lowest", "highest", "offset", "slope"};
constexpr size_t kMostRows = 1 << 17;  // Enough to hold a rare class.

struct Scale {
  double origin = 0, lowest = 0, highest = 0, offset = 0, slope = 0;
};

struct Scored {
  double score, label, weight;
};

// Damped Newton steps, with the ridge of one row so that a perfect score stays finite.
Scale scale_of(std::vector<Scored> rows) {
  Scale scale;
  if (rows.empty()) return scale;
  std::sort(rows.begin(), rows.end(),
            [](const Scored& a, const Scored& b) { return a.score < b.score; });
  // One wild score must not set the slope.
  const size_t tail = rows.size() / 200;
  const double low = rows[tail].score, high = rows[rows.size() - 1 - tail].score;
  scale.origin = rows[rows.size() / 2].score;
  scale.lowest = std::max(rows.front().score, high > low ? low - (high - low) : -INFINITY);
  scale.highest = std::min(rows.back().score, high > low ? high + (high - low) : INFINITY);
  double unit = 0;
  for (Scored& row : rows) {
    row.score = std::clamp(row.score, scale.lowest, scale.highest) - scale.origin;
    unit += std::abs(row.score) / static_cast<double>(rows.size());
  }
  if (!(unit > 1e-300)) unit = 1;
  double a = 0, b = 0;
  for (int step = 0; step < 50; ++step) {
    double g0 = -0.1 * a, g1 = -0.1 * b, h00 = 0.1, h01 = 0, h11 = 0.1;
    for (const auto& [score, label, weight] : rows) {
      const double x = score / unit, p = 1 / (1 + lane_exp(-a - b * x)), h = weight * p * (1 - p);
      g0 += weight * (label - p), g1 += weight * (label - p) * x;
      h00 += h, h01 += h * x, h11 += h * x * x;
    }
    const double determinant = h00 * h11 - h01 * h01;
    const double da = (h11 * g0 - h01 * g1) / determinant, db = (h00 * g1 - h01 * g0) / determinant;
    const double length = std::hypot(da, db), damping = std::max(1.0, length / 2);
    a += da / damping, b += db / damping;
    if (length < 1e-7) break;
  }
  scale.offset = a;
  scale.slope = b / unit;
  return scale;
}

class Scores final : public TwoClasses {
 public:
  Scores(Formula formula, const Observations* seen) : TwoClasses(std::move(formula), seen) {
    for (size_t k = 0; seen && k < models(); ++k) {
      std::vector<Scored> rows;
      for (const Row row : sample_of(seen->rows, kMostRows))
        if (const double score = score_of(seen->predictions, k, row); !std::isnan(score))
          rows.push_back({score, seen->target.values[row], seen->target.weights[row]});
      const auto [origin, lowest, highest, offset, slope] = scale_of(std::move(rows));
      const double values[] = {origin, lowest, highest, offset, slope};
      for (size_t i = 0; i < 5; ++i) formula_.settings[kNames[i]].push_back(values[i]);
    }
    for (size_t k = 0; k < models(); ++k) {
      const auto at = [&](size_t i) { return setting(kNames[i], models(), -1e305, 1e305)[k]; };
      scales_.push_back({at(0), at(1), at(2), at(3), at(4)});
    }
    smooth(seen);
  }

  void load(const Predictions& predictions, Reading& reading) const override {
    const size_t count = reading.count;
    for (size_t i = 0; i < count; ++i) {
      size_t absent = 0;
      for (size_t k = 0; k < models(); ++k) {
        const Scale& scale = scales_[k];
        const double score = score_of(predictions, k, reading.rows[i]);
        const double held = std::min(std::max(score, scale.lowest), scale.highest);
        // A model with no record has no scale, so its score says nothing.
        const bool unknown = std::isnan(score) || (scale.slope == 0 && scale.offset == 0 &&
                                                   scale.lowest == scale.highest);
        const double p =
            unknown ? NAN : 1 / (1 + lane_exp(-scale.offset - scale.slope * (held - scale.origin)));
        reading.predictions[2 * k * count + i] = 1 - p;
        reading.predictions[(2 * k + 1) * count + i] = p;
        absent += unknown;
      }
      if (absent == models()) refuse_unanswered(reading.rows[i]);
      reading.any_absent |= absent > 0;
    }
  }

 private:
  static double score_of(const Predictions& predictions, size_t model, Row row) {
    const double score = predictions.columns[2 * model + 1][row];
    if (std::abs(score) > 1e300)
      throw std::invalid_argument("probas of model '" + predictions.names[model] + "': row " +
                                  std::to_string(row) +
                                  " has an infinite score; use NaN for no answer");
    return score;
  }

  std::vector<Scale> scales_;
};

}  // namespace

LossPtr make_scores(Formula formula, const Observations* seen) {
  return std::make_shared<Scores>(std::move(formula), seen);
}

}  // namespace combitree
