// The search over every threshold. Each numeric feature's rows are sorted once, and every split
// then divides those lists in place, so a region's rows are always at hand in order.
#pragma once

#include <vector>

#include "grow/leaf.hpp"
#include "grow/scan.hpp"
#include "tree/tree.hpp"

namespace combitree {

class SortedRows {
 public:
  SortedRows(const Table& table, Rows rows, Workers& workers);

  // The features that have two different values, or a value and a gap.
  size_t size() const { return features_.size(); }
  int32_t feature(size_t index) const { return features_[index]; }
  // Positions [begin, end) of a feature's list: ascending by value, with missing values last.
  Rows rows(size_t index, size_t begin, size_t end) const {
    return {orders_[index].data() + begin, end - begin};
  }
  // Follows a split that sent `left`, of the rows at [begin, end), to the left.
  void divide(size_t begin, size_t end, Rows left, Workers& workers);

 private:
  std::vector<int32_t> features_;
  std::vector<std::vector<Row>> orders_, spare_;
  std::vector<uint8_t> goes_left_;
};

struct Threshold {
  double gain = 0;  // 0 if there is none.
  int32_t feature = -1;
  double value = 0;
  std::optional<Way> missing{};  // If the region has missing values.
};

// `sorted` are the region's rows in the order of `column`. `scanner` has been started on them.
template <class Real>
Threshold best_threshold(const Column& column, Rows sorted, const LeafSolver<Real>& solver,
                         const Leaf<Real>& leaf, Scanner<Real>& scanner, Workers& workers);

// The statistics of the rows, summed.
template <class Real>
std::vector<Real> total_statistics(const LeafSolver<Real>& solver, const Leaf<Real>& leaf,
                                   Rows rows, Workers& workers);

}  // namespace combitree
