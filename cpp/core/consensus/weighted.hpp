// Weighted quantiles and means.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "consensus/sample.hpp"

namespace combitree::consensus {

struct Weighted {
  double value, weight;
  size_t id = 0;
};

// The least entry with at least `share` of the weight at or below it. `entries` must not be empty.
inline Weighted quantile(std::vector<Weighted> entries, double share) {
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Weighted& a, const Weighted& b) { return a.value < b.value; });
  double total = 0, below = 0;
  for (const Weighted& entry : entries) total += entry.weight;
  for (const Weighted& entry : entries)
    if ((below += entry.weight) >= (share - kShareTolerance) * total) return entry;
  return entries.back();
}

// Never outside the values, whatever the rounding: equal ones stay as they are, and shares in [0,
// 1].
class Mean {
 public:
  // The shares sum to 1.
  void add(double value, double share) {
    sum_ += share * value;
    least_ = std::min(least_, value);
    most_ = std::max(most_, value);
  }
  // 0 if there were none.
  double value() const { return least_ <= most_ ? std::clamp(sum_, least_, most_) : 0; }

 private:
  double sum_ = 0, least_ = std::numeric_limits<double>::infinity(), most_ = -least_;
};

}  // namespace combitree::consensus
