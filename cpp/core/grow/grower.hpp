// The grower: splits the region that gains most, until there are enough leaves.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "grow/bin_search.hpp"
#include "grow/exact_search.hpp"
#include "grow/histogram_builder.hpp"
#include "runtime/random.hpp"

namespace combitree {

struct GrowOptions {
  size_t max_leaves, min_leaf;
  bool exact = false;        // Try every threshold of the numeric features, which are not binned.
  size_t boundary_step = 1;  // Try only every so many bin boundaries, from a random one.
  uint64_t seed = 0;
  std::vector<uint32_t> slots{};  // The binned features to try, ascending; all if empty.
};

struct Split {
  double gain = 0;                 // 0 if there is none.
  Cut cut;                         // For a binned feature.
  std::optional<Threshold> exact;  // Or for one that is not.
  int32_t left_child = -1;         // The node that its left goes to. Its right goes to the next.
  bool saw_missing = false;        // If not, missing values go to the side with more rows.
};

// Returns work(goes_left), where goes_left(row) is 1 or 0.
template <class Work>
auto with_sides(const Split& split, const Table& table, const Binned& binned, Work work) {
  if (!split.exact) return with_sides(split.cut, binned, work);
  return work([at = *split.exact, &column = table.columns[split.exact->feature]](Row row) {
    const double cell = column[row];
    return std::isnan(cell) ? at.missing == Way::left : cell <= at.value;
  });
}

// Each vector has one entry a node.
template <class Real>
struct Grown {
  TreeParts parts;
  std::vector<double> losses;
  std::vector<Split> splits;
  // Its rows' statistics, if the solver is additive and a histogram gave them.
  std::vector<std::vector<Real>> sums;
};

// Keeps its buffers from one tree to the next.
template <class Real>
class Grower {
 public:
  // `budget` is in bytes, for all histograms alive at once.
  Grower(const Table& table, const Binned& binned, size_t budget, Workers& workers);

  Grown<Real> grow(const LeafSolver<Real>& solver, Rows rows, const GrowOptions& options);

 private:
  struct Region {
    size_t begin, end;
    Leaf<Real> leaf;
    Aligned<Real> histogram;      // Empty unless kept for its children.
    std::vector<Real> left_sums;  // Of its split.
  };

  Rows rows_of(size_t node) const {
    return {rows_.data() + regions_[node].begin, regions_[node].end - regions_[node].begin};
  }
  bool may_split(size_t node) const { return rows_of(node).size >= 2 * options_->min_leaf; }
  void add_region(size_t begin, size_t end, Leaf<Real> leaf);
  void add_children(size_t node, size_t middle);
  void search_children(size_t parent);
  void search(size_t node);
  void scan(size_t node, const HistogramLayout& layout, const Real* histogram);
  void scan_exactly(size_t node);
  size_t divide(size_t node);
  Aligned<Real> take_histogram();
  void release_histogram(size_t node);

  const Table& table_;
  const Binned& binned_;
  Workers& workers_;
  HistogramBuilder<Real> builder_;
  size_t budget_;  // In numbers.

  const LeafSolver<Real>* solver_ = nullptr;
  const GrowOptions* options_ = nullptr;
  Random random_{0};
  std::vector<HistogramLayout> layouts_;  // More than one if all slots at once are too large.
  std::vector<Scanner<Real>> scanners_;   // For each thread, as are the next.
  std::vector<std::vector<Bin>> orders_;
  std::optional<SortedRows> sorted_;
  std::vector<Row> rows_;
  Aligned<Row> spare_;
  std::vector<Region> regions_;
  std::vector<Aligned<Real>> free_;
  size_t taken_ = 0;
  Grown<Real> grown_;
};

}  // namespace combitree
