// Where a feature's bins lie.
//
// bin    a run of neighbouring values, or one category. The last bin of every feature holds the
//        missing values, and any category that is not listed.
// level  a distinct value, with the total weight of the rows that have it.
#pragma once

#include <cstdint>
#include <vector>

#include "data/rows.hpp"
#include "data/table.hpp"
#include "runtime/workers.hpp"

namespace combitree {

using Bin = uint32_t;

// For numbers, so that they and the missing bin fit in a byte. Categories have no limit.
constexpr size_t kMostBins = 255;

struct FeatureBins {
  int32_t feature = -1;
  std::vector<double> edges;        // Bin b holds x <= edges[b]. The last edge is infinite.
  std::vector<int32_t> categories;  // Or: bin b holds categories[b]. Ascending.

  bool is_categorical() const { return edges.empty(); }
  Bin missing_bin() const { return static_cast<Bin>(edges.size() + categories.size()); }
  size_t size() const { return missing_bin() + size_t{1}; }
};

struct BinOptions {
  size_t max_bins = 64;  // For numbers, at weighted quantiles. At 0 only categories get bins.
  size_t min_leaf = 1;   // A sparse column with fewer rows than this off zero is left out.
};

// Bins for each feature that a split could use, placed by `rows`: those of positive weight.
std::vector<FeatureBins> place_bins(const Table& table, Rows rows, Weights weights,
                                    const BinOptions& options, Workers& workers);

// True for a sparse table whose bins would outgrow it at a byte a cell.
bool is_too_sparse_for_bytes(const Table& table);

struct Level {
  double value, weight;
};

// Ascending, without NaN.
std::vector<Level> levels_of(const std::vector<double>& values, const std::vector<double>& weights);

// Cuts the levels into at most `most` runs of about equal weight, and returns where each ends.
std::vector<size_t> equal_runs(const std::vector<Level>& levels, size_t most);

// A threshold that parts two neighbouring values: low <= it < high.
double threshold_between(double low, double high);

}  // namespace combitree
