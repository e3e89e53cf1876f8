// Two classes, from scores on any scale and in either direction. Each model's score is first turned
// into a probability by a logistic regression of its own (Platt, 1999):
//
//   log-odds = offset + slope * (shape(score) - origin)
//
// The score is first held between `lowest` and `highest`. The shape is the one that fits best: the
// score itself, its logarithm (odds, amounts) or its logit (probabilities).
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "combination/losses/two_classes.hpp"
#include "combination/tuning.hpp"
#include "data/bins.hpp"

namespace combitree {
namespace {

constexpr const char* kNames[] = {"origin", "lowest", "highest", "offset", "slope", "shape"};
constexpr size_t kMostRows = 1 << 17;  // Enough to hold a rare class.

enum Shape { kPlain, kLogarithm, kLogit };  // Mirrored in combination/wording.py and export/sql.

struct Scale {
  double origin = 0, lowest = 0, highest = 0, offset = 0, slope = 0;
  Shape shape = kPlain;
  double loss = 0;  // On the training rows.

  double shaped(double score) const {
    const double held = std::min(std::max(score, lowest), highest);
    if (shape == kPlain || std::isnan(held)) return held;
    return lane_log(std::abs(held)) - (shape == kLogit ? lane_log(1 - held) : 0);
  }
};

struct Scored {
  double score, label, weight;
};

// The ranges that the sorted scores allow, one for each shape.
std::vector<Scale> shapes_for(const std::vector<Scored>& rows) {
  const double least = rows.front().score, most = rows.back().score;
  // One wild score must not set the slope.
  const size_t tail = rows.size() / 200;
  const double low = rows[tail].score, high = rows[rows.size() - 1 - tail].score;
  std::vector<Scale> scales(1);
  scales[0].lowest = std::max(least, high > low ? low - (high - low) : -INFINITY);
  scales[0].highest = std::min(most, high > low ? high + (high - low) : INFINITY);
  for (const Shape shape : {kLogarithm, kLogit}) {
    if (shape == kLogit ? least < 0 || most > 1 : least < 0 && most > 0) continue;
    Scale scale{0, INFINITY, -INFINITY, 0, 0, shape};
    for (const Scored& row : rows)
      if (std::abs(row.score) > 1e-300 && (shape != kLogit || row.score < 1))
        scale.lowest = std::min(scale.lowest, row.score), scale.highest = row.score;
    if (scale.lowest < scale.highest) scales.push_back(scale);
  }
  return scales;
}

// Damped Newton steps, with the ridge of one row so that a perfect score stays finite.
Scale fitted(Scale scale, std::vector<Scored> rows) {
  scale.origin = scale.shaped(rows[rows.size() / 2].score);
  double unit = 0;
  for (Scored& row : rows) {
    row.score = scale.shaped(row.score) - scale.origin;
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
  for (const auto& [score, label, weight] : rows)
    scale.loss += weight * lane_log(1 + lane_exp((1 - 2 * label) * (a + scale.slope * score)));
  return scale;
}

Scale scale_of(std::vector<Scored> rows) {
  if (rows.empty()) return {};
  std::sort(rows.begin(), rows.end(),
            [](const Scored& a, const Scored& b) { return a.score < b.score; });
  Scale best;
  for (const Scale& range : shapes_for(rows)) {
    const Scale scale = fitted(range, rows);
    if (scale.shape == kPlain || scale.loss < best.loss - tuning::kShapeGain) best = scale;
  }
  return best;
}

class Scores final : public TwoClasses {
 public:
  Scores(Formula formula, const Observations* seen) : TwoClasses(std::move(formula), seen) {
    for (size_t k = 0; seen && k < models(); ++k) {
      std::vector<Scored> rows;
      for (const Row row : sample_of(seen->rows, kMostRows))
        if (const double score = score_of(seen->predictions, k, row); !std::isnan(score))
          rows.push_back({score, seen->target.values[row], seen->target.weights[row]});
      const auto [origin, lowest, highest, offset, slope, shape, loss] = scale_of(std::move(rows));
      const double values[] = {origin, lowest, highest, offset, slope, 1.0 * +shape};
      for (size_t i = 0; i < std::size(kNames); ++i)
        formula_.settings[kNames[i]].push_back(values[i]);
    }
    for (size_t k = 0; k < models(); ++k) {
      const auto at = [&](size_t i) { return setting(kNames[i], models(), -1e305, 1e305)[k]; };
      const auto shape = static_cast<Shape>(setting("shape", models(), kPlain, kLogit)[k]);
      scales_.push_back({at(0), at(1), at(2), at(3), at(4), shape});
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
        const double held = scale.shaped(score);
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
