// The Gram scan: scores candidate splits from running statistics, kLanes at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "grow/gram.hpp"

namespace combitree {

// True if `gain` is more than rounding error above `best`, so that ties go to the earlier split.
template <class Real>
bool beats(double gain, double best) {
  return gain > best * (1 + (sizeof(Real) == 4 ? 1e-4 : 1e-9));
}

// One per thread. With R the residual, P the prior and S the region's statistics, a split gains
// R(S + P) + R(P) - R(S_left + P) - R(S_right + P).
template <class Real>
class Scanner {
 public:
  struct Best {
    double gain = 0;
    uint64_t candidate = 0;
  };

  Scanner(GramShape shape, size_t min_leaf);

  GramShape shape() const { return shape_; }
  size_t width() const { return width_; }
  const Criterion<Real>& criterion() const { return *criterion_; }
  const Real* total() const { return total_; }

  // Starts on a region. Both arguments must outlive the scan.
  void start(const Criterion<Real>& criterion, const Real* total);
  // Forgets the candidates so far.
  void restart();
  // Offers the split with these statistics on its left, unless a side is too small.
  void offer(const Real* left, uint64_t candidate) {
    if (left[0] < min_leaf_ || total_[0] - left[0] < min_leaf_) return;
    enqueue(left);
    candidates_[queued_++] = candidate;
    if (queued_ == kLanes) flush();
  }
  Best finish();

  // Room for the caller's running sums: `count` sets of statistics, zeroed.
  Real* sums(size_t count);

 private:
  void enqueue(const Real* left) {
    Real* lane = lanes_.data() + queued_;
    for (size_t i = 0, used = used_; i < used; ++i) lane[i * kLanes] = left[i + 1];
  }
  void flush();

  GramShape shape_;
  size_t width_, used_;
  Real min_leaf_;
  const Criterion<Real>* criterion_ = nullptr;
  const Real* total_ = nullptr;
  std::vector<Real> lanes_, work_, sums_;
  uint64_t candidates_[kLanes] = {};
  size_t queued_ = 0;
  bool has_unsplit_ = false;
  double unsplit_ = 0;
  Best best_;
};

}  // namespace combitree
