#include "tree/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>

namespace combitree {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr size_t kBlock = 256;
constexpr int kExactPower = 22;  // The greatest power of ten that a double holds exactly.

// The rows on either side of a threshold: low <= threshold < high.
struct Gap {
  double low, threshold, high;

  // The multiple of step / parts in [low, high) that is nearest the threshold. Whole numbers are
  // rounded down, so that x <= 7.5 prints as x <= 7, which holds for the same ones.
  std::optional<double> multiple(double step, double parts) const {
    const double place = threshold / step * parts;
    const double nearest = step == parts ? std::floor(place) : std::round(place);
    for (const double count : {nearest, nearest + (place < nearest ? -1 : 1)})
      if (const double number = count * step / parts; low <= number && number < high)
        return number + 0.0;
    return std::nullopt;
  }

  double shortest(bool is_time) const {
    if (!is_time && low <= 0 && 0 < high) return 0;
    if (is_time)
      for (const double step : {86400, 3600, 60})
        if (const auto found = multiple(step, 1)) return *found;
    const double size = std::min(std::max(std::abs(low), std::abs(high)), 1e22);
    const int first = is_time ? 0 : static_cast<int>(std::ceil(std::log10(size)));
    for (int power = first; power >= -kExactPower; --power) {
      const double ten = std::pow(10.0, std::abs(power));
      if (const auto found = power < 0 ? multiple(1, ten) : multiple(ten, 1)) return *found;
    }
    return threshold;
  }
};

// One column, cut at its thresholds. Band b has the cells above threshold b - 1, up to threshold b.
struct Bands {
  std::vector<double> thresholds, least, most;
  bool has_gaps = false;

  void start() {
    std::sort(thresholds.begin(), thresholds.end());
    thresholds.erase(std::unique(thresholds.begin(), thresholds.end()), thresholds.end());
    least.assign(thresholds.size() + 1, kInfinity);
    most.assign(thresholds.size() + 1, -kInfinity);
  }

  // A binary search whose steps are taken for all cells at once, so that no branch depends on them.
  void add(const double* cells, size_t count) {
    size_t bands[kBlock] = {};
    for (size_t open = thresholds.size() + 1; open > 1; open -= open / 2)
      for (size_t i = 0, half = open / 2; i < count; ++i)
        bands[i] += half * (cells[i] > thresholds[bands[i] + half - 1]);
    for (size_t i = 0; i < count; ++i) {
      has_gaps |= std::isnan(cells[i]);
      if (cells[i] < least[bands[i]]) least[bands[i]] = cells[i];
      if (cells[i] > most[bands[i]]) most[bands[i]] = cells[i];
    }
  }

  void merge(const Bands& other) {
    has_gaps |= other.has_gaps;
    for (size_t b = 0; b < least.size(); ++b) {
      least[b] = std::min(least[b], other.least[b]);
      most[b] = std::max(most[b], other.most[b]);
    }
  }

  // An empty band takes its ends from those beyond it.
  void finish() {
    for (size_t b = 1; b < most.size(); ++b) most[b] = std::max(most[b], most[b - 1]);
    for (size_t b = least.size() - 1; b > 0; --b) least[b - 1] = std::min(least[b - 1], least[b]);
  }
};

}  // namespace

Rounding rounding_of(const Tree& tree, const Table& table, const std::vector<int32_t>& times,
                     Workers& workers) {
  const std::vector<int32_t>& features = tree.features();
  if (!features.empty() && static_cast<size_t>(features.back()) >= table.columns.size())
    throw std::invalid_argument("the tree splits on a column that X lacks");
  std::vector<Bands> columns(features.size());
  for (const Node& node : tree.nodes())
    if (!node.is_leaf() && node.rule.sets < 0) {
      const auto at = std::lower_bound(features.begin(), features.end(), node.rule.feature);
      columns[at - features.begin()].thresholds.push_back(node.rule.threshold);
    }
  for (Bands& bands : columns) bands.start();
  std::vector<std::vector<Bands>> seen(workers.size(), columns);
  workers.run_ranges(table.rows, 32 * kBlock, [&](size_t first, size_t last, size_t thread) {
    double cells[kBlock];
    for (size_t begin = first; begin < last; begin += kBlock)
      for (size_t j = 0, count = std::min(kBlock, last - begin); j < features.size(); ++j) {
        table.columns[features[j]].read(begin, count, cells);
        seen[thread][j].add(cells, count);
      }
  });
  for (const auto& own : seen)
    for (size_t j = 0; j < features.size(); ++j) columns[j].merge(own[j]);

  Rounding rounding;
  for (size_t j = 0; j < features.size(); ++j) {
    Bands& bands = columns[j];
    bands.finish();
    if (bands.has_gaps) rounding.gaps.push_back(features[j]);
    const bool is_time = std::find(times.begin(), times.end(), features[j]) != times.end();
    for (size_t b = 0; b < bands.thresholds.size(); ++b) {
      const Gap gap{bands.most[b], bands.thresholds[b], bands.least[b + 1]};
      if (std::isfinite(gap.low) && std::isfinite(gap.high))
        rounding.thresholds.emplace_back(features[j], gap.threshold, gap.shortest(is_time));
    }
  }
  return rounding;
}

}  // namespace combitree
