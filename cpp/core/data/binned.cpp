#include "data/binned.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "data/sorting.hpp"
#include "runtime/memory.hpp"

namespace combitree {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr size_t kSampleRows = 16384;
constexpr size_t kBlock = 256;

std::vector<Row> sample_of(Rows rows) {
  std::vector<Row> sample = spread_through(rows.size, std::min(rows.size, kSampleRows), 0);
  for (Row& position : sample) position = rows[position];
  return sample;
}

struct Level {
  double value, weight;
};

// Gives each bin an equal share of the weight still unbinned, so a heavy value costs only one bin.
std::vector<double> quantile_edges(const std::vector<Level>& levels, size_t max_bins) {
  double remaining = 0, filled = 0;
  for (const Level& level : levels) remaining += level.weight;
  std::vector<double> edges;
  for (size_t i = 0; i + 1 < levels.size() && edges.size() + 1 < max_bins; ++i) {
    const size_t bins_left = max_bins - edges.size();
    filled += levels[i].weight;
    if (levels.size() - i > bins_left && filled + levels[i + 1].weight / 2 <= remaining / bins_left)
      continue;
    edges.push_back(threshold_between(levels[i].value, levels[i + 1].value));
    remaining -= filled;
    filled = 0;
  }
  edges.push_back(kInfinity);
  return edges;
}

class Placer {
 public:
  Placer(Rows rows, Weights weights, const BinOptions& options)
      : rows_(rows),
        sample_(sample_of(rows)),
        weights_(weights),
        total_(weights.total(rows)),
        options_(options) {}

  // Leaves both lists empty if no split could use the column.
  void place(const Column& column, FeatureBins& bins) const {
    if (column.is_categorical())
      bins.categories = common_categories(column);
    else if (column.type != Column::Type::absent && !options_.categories_only)
      bins.edges = edges(column);
  }

 private:
  std::vector<double> edges(const Column& column) const {
    std::vector<double> values, weights;
    if (column.type == Column::Type::sparse) {
      for (size_t i = 0; i < column.stored; ++i) {
        if (!std::binary_search(rows_.begin(), rows_.end(), column.indices[i])) continue;
        values.push_back(static_cast<const double*>(column.data)[i]);
        weights.push_back(weights_[column.indices[i]]);
      }
      const double stored = std::accumulate(weights.begin(), weights.end(), 0.0);
      if (stored < options_.min_leaf) return {};
      if (values.size() < rows_.size) {
        values.push_back(0);
        weights.push_back(total_ - stored);
      }
    } else {
      values.resize(sample_.size());
      column.gather(sample_.data(), sample_.size(), values.data());
      for (const Row row : sample_) weights.push_back(weights_[row]);
      if (sample_.size() < rows_.size) add_exceptions(column, values, weights);
    }
    std::vector<Level> levels;
    bool missing = false;
    for (const Row i : ascending_order(values)) {
      if (std::isnan(values[i]))
        missing = true;
      else if (!levels.empty() && levels.back().value == values[i])
        levels.back().weight += weights[i];
      else
        levels.push_back({values[i], weights[i]});
    }
    if (levels.size() + missing < 2) return {};
    return quantile_edges(levels, std::min(options_.max_bins, kMostBins));
  }

  // A column that is constant in the sample may be a rare flag, so every row is searched for
  // others.
  void add_exceptions(const Column& column, std::vector<double>& values,
                      std::vector<double>& weights) const {
    const auto differs = [usual = values[0]](double value) {
      return std::isnan(usual) ? !std::isnan(value) : value != usual;
    };
    if (std::any_of(values.begin(), values.end(), differs)) return;
    double cells[kBlock];
    for (size_t begin = 0; begin < rows_.size && values.size() < 2 * kSampleRows; begin += kBlock) {
      const Rows block = rows_.part(begin, kBlock);
      column.gather(block.data, block.size, cells);
      for (size_t i = 0; i < block.size; ++i) {
        if (!differs(cells[i])) continue;
        values.push_back(cells[i]);
        weights.push_back(weights_[block[i]]);
      }
    }
  }

  std::vector<int32_t> common_categories(const Column& column) const {
    std::vector<double> weight;
    bool missing = false;
    double cells[kBlock];
    for (size_t begin = 0; begin < rows_.size; begin += kBlock) {
      const Rows block = rows_.part(begin, kBlock);
      column.gather(block.data, block.size, cells);
      for (size_t i = 0; i < block.size; ++i) {
        if (std::isnan(cells[i])) {
          missing = true;
          continue;
        }
        const auto code = static_cast<size_t>(cells[i]);
        if (code >= weight.size()) weight.resize(code + 1);
        weight[code] += weights_[block[i]];
      }
    }
    std::vector<int32_t> codes;
    for (size_t code = 0; code < weight.size(); ++code)
      if (weight[code] > 0) codes.push_back(static_cast<int32_t>(code));
    if (codes.size() + missing < 2) return {};
    std::stable_sort(codes.begin(), codes.end(),
                     [&](int32_t a, int32_t b) { return weight[a] > weight[b]; });
    codes.resize(std::min(codes.size(), kMostBins));
    std::sort(codes.begin(), codes.end());
    return codes;
  }

  Rows rows_;
  std::vector<Row> sample_;
  Weights weights_;
  double total_;
  BinOptions options_;
};

std::vector<FeatureBins> place_bins(const Table& table, const Placer& placer, Workers& workers) {
  std::vector<FeatureBins> features(table.columns.size());
  workers.run(features.size(), [&](size_t j, size_t) {
    features[j].feature = static_cast<int32_t>(j);
    placer.place(table.columns[j], features[j]);
  });
  return features;
}

// Finds cells' bins by bisection, eight cells abreast and without branches.
class Finder {
 public:
  explicit Finder(const FeatureBins& bins)
      : bounds_(bins.edges), missing_(bins.missing_bin()), exact_(bins.is_categorical()) {
    bounds_.insert(bounds_.end(), bins.categories.begin(), bins.categories.end());
    size_t padded = 1;
    while (padded < bounds_.size()) padded *= 2;
    bounds_.resize(padded, kInfinity);
  }

  // `cells` and `out` have room for `count` rounded up to eight.
  void find(const double* cells, size_t count, uint8_t* out) const {
    const double* bounds = bounds_.data();
    for (size_t i = 0; i < count; i += 8) {
      size_t bin[8] = {};
      for (size_t step = bounds_.size() / 2; step > 0; step /= 2)
        for (size_t j = 0; j < 8; ++j) bin[j] += (cells[i + j] > bounds[bin[j] + step - 1]) * step;
      for (size_t j = 0; j < 8; ++j) {
        const bool placed = exact_ ? cells[i + j] == bounds[bin[j]] : !std::isnan(cells[i + j]);
        out[i + j] = static_cast<uint8_t>(placed ? bin[j] : missing_);
      }
    }
  }

 private:
  std::vector<double> bounds_;
  size_t missing_;
  bool exact_;
};

}  // namespace

double threshold_between(double low, double high) {
  const double middle = low / 2 + high / 2;
  return low <= middle && middle < high ? middle : low;
}

Binned::Binned(const Table& table, Rows rows, Weights weights, const BinOptions& options,
               Workers& workers)
    : Binned(table, place_bins(table, Placer(rows, weights, options), workers), workers) {}

Binned::Binned(const Table& table, std::vector<FeatureBins> features, Workers& workers)
    : rows_(table.rows), features_(std::move(features)) {
  features_.erase(std::remove_if(features_.begin(), features_.end(),
                                 [](const FeatureBins& bins) { return bins.missing_bin() == 0; }),
                  features_.end());

  require_memory(2.0 * rows_ * slots(), "binning X, at two bytes a cell,");
  by_row_.reset(new uint8_t[rows_ * slots()]);
  by_column_.reset(new uint8_t[rows_ * slots()]);
  const std::vector<Finder> finders(features_.begin(), features_.end());
  const size_t step = kBlock * std::max<size_t>(1, 1024 / (slots() + 1));
  workers.run_ranges(rows_, step, [&](size_t first, size_t last, size_t) {
    double cells[kBlock] = {};
    uint8_t found[kBlock];
    const size_t width = slots();
    for (size_t begin = first; begin < last; begin += kBlock) {
      const size_t count = std::min(kBlock, last - begin);
      for (size_t slot = 0; slot < width; ++slot) {
        table.columns[features_[slot].feature].read(begin, count, cells);
        finders[slot].find(cells, count, found);
        std::copy_n(found, count, by_column_.get() + slot * rows_ + begin);
        uint8_t* across = by_row_.get() + begin * width + slot;
        for (size_t i = 0; i < count; ++i) across[i * width] = found[i];
      }
    }
  });
}

}  // namespace combitree
