// The one split scan: scores candidate splits from running statistics, kLanes at a time.
#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "combination/gram.hpp"
#include "data/binned.hpp"

namespace combitree {

struct Split {
  double gain = 0;  // 0 if there is none.
  int32_t feature = -1;
  double threshold = 0;
  bool missing_left = false;
  bool saw_missing = false;  // If not, missing values go to the heavier side.
  // For a binned feature: its slot, the bins that go left, and the categories that the region has.
  int32_t slot = -1;
  std::bitset<kMostBins + 1> left, present;
};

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

  Scanner(GramShape shape, double min_leaf);

  GramShape shape() const { return shape_; }
  size_t width() const { return width_; }
  double min_leaf() const { return min_leaf_; }

  // Starts on a feature. Both arguments must outlive the scan.
  void start(const Criterion<Real>& criterion, const Real* total);
  // Offers the split with these statistics on its left, unless a side is too light.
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
  double min_leaf_;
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
