#include "data/bins.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "data/sorting.hpp"

namespace combitree {
namespace {

constexpr size_t kSampleRows = 16384;  // Enough to place 255 quantiles.
constexpr size_t kBlock = 256;
// A sparse column gets a bin for so many stored cells, or histograms would outgrow the matrix.
constexpr size_t kStoredPerBin = 64;
constexpr size_t kSparseBatches = 8;  // Only one batch of columns is copied at a time.

// Empty if the values are all alike.
std::vector<double> quantile_edges(const std::vector<double>& values,
                                   const std::vector<double>& weights, size_t max_bins) {
  const std::vector<Level> levels = levels_of(values, weights);
  const bool gaps = std::any_of(values.begin(), values.end(), [](double v) { return v != v; });
  std::vector<double> edges;
  if (levels.size() + gaps < 2) return edges;
  for (const size_t end : equal_runs(levels, std::min(max_bins, kMostBins)))
    edges.push_back(end == levels.size()
                        ? std::numeric_limits<double>::infinity()
                        : threshold_between(levels[end - 1].value, levels[end].value));
  return edges;
}

template <class Visit>
void for_each_cell(const Column& column, Rows rows, Visit visit) {
  double cells[kBlock];
  for (size_t begin = 0; begin < rows.size; begin += kBlock) {
    const Rows block = rows.part(begin, kBlock);
    column.gather(block.data, block.size, cells);
    for (size_t i = 0; i < block.size; ++i) visit(block[i], cells[i]);
  }
}

std::vector<double> dense_edges(const Column& column, Rows rows, Rows sample, Weights weights,
                                size_t max_bins) {
  std::vector<double> values, masses;
  const auto take = [&](Row row, double cell) {
    values.push_back(cell);
    masses.push_back(weights[row]);
  };
  for_each_cell(column, sample, take);
  // A column that is constant in the sample may be a rare flag, so every row is searched.
  const auto differs = [usual = values[0]](double value) {
    return std::isnan(usual) ? !std::isnan(value) : value != usual;
  };
  if (sample.size < rows.size && std::none_of(values.begin(), values.end(), differs))
    for_each_cell(column, rows, [&](Row row, double cell) {
      if (differs(cell) && values.size() < 2 * kSampleRows) take(row, cell);
    });
  return quantile_edges(values, masses, max_bins);
}

std::vector<int32_t> categories_of(const Column& column, Rows rows) {
  std::vector<uint8_t> met;
  bool gaps = false;
  for_each_cell(column, rows, [&](Row, double cell) {
    gaps |= std::isnan(cell);
    if (std::isnan(cell)) return;
    const auto code = static_cast<size_t>(cell);
    if (code >= met.size()) met.resize(code + 1);
    met[code] = true;
  });
  std::vector<int32_t> codes;
  for (size_t code = 0; code < met.size(); ++code)
    if (met[code]) codes.push_back(static_cast<int32_t>(code));
  return codes.size() + gaps < 2 ? std::vector<int32_t>{} : codes;
}

std::vector<FeatureBins> place_sparse(const Table& table, Rows rows, Weights weights,
                                      const BinOptions& options, Workers& workers) {
  const SparseMatrix& matrix = *table.sparse();
  std::vector<Row> counts(table.columns.size());
  matrix.for_each_entry([&](size_t row, size_t j, size_t) { counts[j] += weights[row] > 0; });
  const double total = weights.total(rows);
  std::vector<FeatureBins> features;
  std::vector<int32_t> place(counts.size(), -1);  // In the batch.
  for (size_t next = 0; next < counts.size();) {
    const size_t first = features.size();
    std::vector<std::vector<double>> values, masses;
    for (size_t cells = 0; next < counts.size() && cells <= matrix.stored() / kSparseBatches;
         ++next) {
      if (counts[next] < options.min_leaf || table.columns[next].is_absent()) continue;
      place[next] = static_cast<int32_t>(values.size());
      features.push_back({static_cast<int32_t>(next), {}, {}});
      for (auto* list : {&values, &masses}) list->emplace_back().reserve(counts[next] + 1);
      cells += counts[next];
    }
    matrix.for_each_entry([&](size_t row, size_t j, size_t entry) {
      if (place[j] < 0 || !(weights[row] > 0)) return;
      values[place[j]].push_back(matrix.values[entry]);
      masses[place[j]].push_back(weights[row]);
    });
    workers.run(values.size(), [&](size_t i, size_t) {
      const size_t stored = values[i].size();
      if (stored < rows.size) {
        masses[i].push_back(total - std::accumulate(masses[i].begin(), masses[i].end(), 0.0));
        values[i].push_back(0);
      }
      features[first + i].edges = quantile_edges(
          values[i], masses[i], std::min(options.max_bins, 3 + stored / kStoredPerBin));
      place[features[first + i].feature] = -1;
    });
  }
  return features;
}

}  // namespace

std::vector<Level> levels_of(const std::vector<double>& values,
                             const std::vector<double>& weights) {
  std::vector<Level> levels;
  for (const Row i : ascending_order(values)) {
    if (std::isnan(values[i])) break;
    if (levels.empty() || levels.back().value != values[i]) levels.push_back({values[i], 0});
    levels.back().weight += weights[i];
  }
  return levels;
}

// Each run gets an equal share of the weight that is left, so a heavy level costs only one.
std::vector<size_t> equal_runs(const std::vector<Level>& levels, size_t most) {
  double remaining = 0, filled = 0;
  for (const Level& level : levels) remaining += level.weight;
  std::vector<size_t> ends;
  for (size_t i = 0; i + 1 < levels.size() && ends.size() + 1 < most; ++i) {
    const size_t runs_left = most - ends.size();
    filled += levels[i].weight;
    if (levels.size() - i > runs_left && filled + levels[i + 1].weight / 2 <= remaining / runs_left)
      continue;
    ends.push_back(i + 1);
    remaining -= filled;
    filled = 0;
  }
  if (!levels.empty()) ends.push_back(levels.size());
  return ends;
}

double threshold_between(double low, double high) {
  const double middle = low / 2 + high / 2;
  return low <= middle && middle < high ? middle : low;
}

std::vector<FeatureBins> place_bins(const Table& table, Rows rows, Weights weights,
                                    const BinOptions& options, Workers& workers) {
  std::vector<FeatureBins> features;
  if (is_too_sparse_for_bytes(table)) {
    if (options.max_bins > 0) features = place_sparse(table, rows, weights, options, workers);
  } else {
    const std::vector<Row> sample = sample_of(rows, kSampleRows);
    features.resize(table.columns.size());
    workers.run(features.size(), [&](size_t j, size_t) {
      const Column& column = table.columns[j];
      features[j].feature = static_cast<int32_t>(j);
      if (column.categorical)
        features[j].categories = categories_of(column, rows);
      else if (!column.is_absent() && options.max_bins > 0)
        features[j].edges = dense_edges(column, rows, sample, weights, options.max_bins);
    });
  }
  const auto useless = [](const FeatureBins& bins) { return bins.missing_bin() == 0; };
  features.erase(std::remove_if(features.begin(), features.end(), useless), features.end());
  return features;
}

bool is_too_sparse_for_bytes(const Table& table) {
  const auto is_sparse = [](const Column& column) { return column.sparse != nullptr; };
  const size_t columns = std::count_if(table.columns.begin(), table.columns.end(), is_sparse);
  return columns > 0 &&
         table.rows * columns > std::max<size_t>(2 * table.sparse()->stored(), 1 << 20);
}

}  // namespace combitree
