// The one grower: splits the region that gains most, until there are enough leaves.
#pragma once

#include <optional>
#include <vector>

#include "combination/bin_search.hpp"
#include "combination/exact_search.hpp"
#include "combination/histogram.hpp"
#include "runtime/random.hpp"
#include "tree/tree.hpp"

namespace combitree {

struct GrowOptions {
  size_t max_leaves = 32;
  double min_leaf = 1;
  bool exact = false;        // Try every threshold of the numeric features, which are not binned.
  size_t boundary_step = 1;  // Try only every so many bin boundaries, from a random one.
  uint64_t seed = 0;
  std::vector<uint32_t> slots;  // The binned features to try, ascending; all if empty.
};

// Each vector has one entry a node.
struct Grown {
  TreeParts parts;
  std::vector<double> losses;
  std::vector<Split> splits;
  std::vector<Rows> rows;  // These point into the grower, and last until it grows again.
};

// Keeps its buffers from one tree to the next. Every pool that it is given must have one shape.
template <class Real>
class Grower {
 public:
  Grower(const Problem& problem, const Binned& binned, Workers& workers);

  Grown grow(const Pool<Real>& pool, Rows rows, const GrowOptions& options);

 private:
  struct Region {
    size_t begin, end;
    Leaf<Real> leaf;
    Aligned<Real> histogram;  // Empty unless kept for its children.
  };

  void plan_histograms();
  size_t add_region(size_t begin, size_t end, const Leaf<Real>* parent);
  void search_children(size_t parent, size_t left, size_t right);
  void search(size_t node);
  void scan(size_t node, const HistogramLayout& layout, const Real* histogram);
  void consider(size_t node, const std::vector<Split>& splits);
  size_t divide(size_t node);
  bool leaves_enough_rows(size_t node, size_t middle) const;
  void record_rule(size_t node);
  bool may_split(size_t node) const {
    return regions_[node].leaf.weight >= 2 * scanners_[0].min_leaf();
  }
  Aligned<Real> take_histogram();
  void release_histogram(size_t node);

  const Problem& problem_;
  const Binned& binned_;
  Workers& workers_;
  HistogramBuilder<Real> builder_;
  size_t budget_;  // In numbers, for all histograms alive at once.

  const Pool<Real>* pool_ = nullptr;
  const GrowOptions* options_ = nullptr;
  Random random_{0};
  std::vector<HistogramLayout> layouts_;  // More than one if all features at once are too large.
  std::vector<Scanner<Real>> scanners_;
  std::optional<SortedRows> sorted_;
  std::vector<Row> rows_, spare_;
  std::vector<Region> regions_;
  std::vector<Aligned<Real>> free_;
  size_t taken_ = 0;
  Grown grown_;
};

}  // namespace combitree
