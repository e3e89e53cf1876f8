// A table reduced to one byte a cell, for histograms.
//
// bin    a run of neighbouring values, or one category. The last bin of every feature holds the
//        missing values, and the categories beyond the kMostBins commonest.
// slot   a feature's position here. Features that no split could use have none.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "data/rows.hpp"
#include "data/table.hpp"
#include "runtime/workers.hpp"

namespace combitree {

constexpr size_t kMostBins = 255;

struct FeatureBins {
  int32_t feature = -1;
  std::vector<double> edges;        // Bin b holds x <= edges[b]. The last edge is infinite.
  std::vector<int32_t> categories;  // Or: bin b holds categories[b]. Ascending.

  bool is_categorical() const { return edges.empty(); }
  size_t missing_bin() const { return edges.size() + categories.size(); }
  size_t size() const { return missing_bin() + 1; }
};

struct BinOptions {
  size_t max_bins = 64;  // For numbers, at weighted quantiles. At most kMostBins.
  double min_leaf = 1;   // A sparse column with less weight than this off zero is left out.
  bool categories_only = false;
};

// A threshold that parts two neighbouring values: low <= it < high.
double threshold_between(double low, double high);

class Binned {
 public:
  // Bins are placed by `rows`, which ascend, and then every row of the table is binned.
  Binned(const Table& table, Rows rows, Weights weights, const BinOptions& options,
         Workers& workers);
  // Bins that the caller has placed.
  Binned(const Table& table, std::vector<FeatureBins> features, Workers& workers);

  size_t slots() const { return features_.size(); }
  const FeatureBins& bins(size_t slot) const { return features_[slot]; }
  // The cells are kept both ways: histograms read rows, and partitions read columns.
  const uint8_t* row(size_t row) const { return by_row_.get() + row * slots(); }
  const uint8_t* column(size_t slot) const { return by_column_.get() + slot * rows_; }

 private:
  size_t rows_;
  std::vector<FeatureBins> features_;
  std::unique_ptr<uint8_t[]> by_row_, by_column_;
};

}  // namespace combitree
