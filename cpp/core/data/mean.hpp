#pragma once

#include <algorithm>
#include <limits>

namespace combitree {

// A weighted mean that rounding never takes outside its values.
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

}  // namespace combitree
