#include "combination/bin_search.hpp"

#include <algorithm>

#include "combination/category_order.hpp"

namespace combitree {
namespace {

constexpr size_t kMostExhaustive = 8;

template <class Real>
COMBITREE_KERNEL void add_statistics(Real* sum, const Real* term, size_t width) {
  constexpr size_t kPerVector = 32 / sizeof(Real);
  for (const Real* end = term + width; term != end; term += kPerVector, sum += kPerVector)
    COMBITREE_LANES for (size_t i = 0; i < kPerVector; ++i) sum[i] += term[i];
}

template <class Real>
class BinSearch {
 public:
  BinSearch(const Real* histogram, const Real* total, const FeatureBins& bins,
            const Criterion<Real>& criterion, Scanner<Real>& scanner)
      : histogram_(histogram),
        bins_(bins),
        criterion_(criterion),
        scanner_(scanner),
        width_(scanner.width()),
        total_(total),
        left_(scanner.sums(1)) {}

  COMBITREE_KERNEL Split run(Boundaries boundaries) {
    // A bin that was emptied by subtraction can keep a trace of weight.
    const double trace = std::min(0.5, total_[0] * (sizeof(Real) == 4 ? 1e-5 : 1e-10));
    size_t count = 0;
    for (size_t b = 0, bins = bins_.size(); b < bins; ++b) {
      filled_[count] = static_cast<uint8_t>(b);
      count += bin(b)[0] > trace;
    }
    count_ = count;
    if (count_ < 2) return split_;
    split_.feature = bins_.feature;
    split_.saw_missing = filled_[count_ - 1] == bins_.missing_bin();
    scanner_.start(criterion_, total_);
    if (bins_.is_categorical())
      search_categories();
    else
      search_thresholds(boundaries);
    return split_;
  }

 private:
  const Real* bin(size_t b) const { return histogram_ + b * width_; }

  COMBITREE_KERNEL void search_thresholds(Boundaries boundaries) {
    const size_t numbers = count_ - split_.saw_missing;
    const size_t step = numbers > kLanes ? boundaries.step : 1;
    for (size_t missing_left = 0; missing_left <= split_.saw_missing; ++missing_left) {
      if (missing_left) std::copy_n(bin(bins_.missing_bin()), width_, left_);
      const size_t cuts = numbers - 1 + (split_.saw_missing && !missing_left);
      for (size_t i = 0, next = boundaries.first % step; i < cuts; ++i) {
        add_statistics(left_, bin(filled_[i]), width_);
        if (i != next && i + 1 != numbers) continue;
        scanner_.offer(left_, 2 * i + missing_left);
        next += step;
      }
    }
    const auto [gain, candidate] = scanner_.finish();
    if (gain == 0) return;
    // The cut goes in the middle of any run of empty bins.
    const size_t i = candidate / 2;
    const size_t last =
        i + 1 < numbers ? (filled_[i] + filled_[i + 1] - 1) / 2 : bins_.missing_bin() - 1;
    split_.gain = gain;
    split_.threshold = bins_.edges[last];
    split_.left = ~split_.left >> (kMostBins - last);
    send_missing(candidate % 2);
  }

  void search_categories() {
    if (count_ <= kMostExhaustive) {
      for (uint64_t subset = 1; subset < uint64_t{1} << (count_ - 1); ++subset) {
        std::fill_n(left_, width_, Real{0});
        for (size_t i = 0; i < count_; ++i)
          if (subset >> i & 1) add_statistics(left_, bin(filled_[i]), width_);
        scanner_.offer(left_, subset);
      }
    } else {
      order_categories(histogram_, total_, criterion_, scanner_.shape(), filled_, count_);
      for (size_t i = 0; i + 1 < count_; ++i) {
        add_statistics(left_, bin(filled_[i]), width_);
        scanner_.offer(left_, i);
      }
    }
    const auto [gain, candidate] = scanner_.finish();
    // Choosing a side for each category is a free parameter. Uncharged, a column of many
    // meaningless categories would beat every real split.
    split_.gain = std::max(0.0, gain - criterion_.chance_gain * (count_ - 2));
    for (size_t i = 0; i < count_; ++i) {
      split_.present[filled_[i]] = true;
      split_.left[filled_[i]] = count_ <= kMostExhaustive ? candidate >> i & 1 : i <= candidate;
    }
    if (!split_.left[*std::min_element(filled_, filled_ + count_)]) split_.left ^= split_.present;
    send_missing(split_.left[bins_.missing_bin()]);
    if (split_.missing_left) split_.left |= ~split_.present;
  }

  void send_missing(bool learnt_left) {
    double left = 0;
    for (size_t i = 0; i < count_; ++i) left += split_.left[filled_[i]] ? bin(filled_[i])[0] : 0;
    split_.missing_left = split_.saw_missing ? learnt_left : 2 * left >= total_[0];
    split_.left[bins_.missing_bin()] = split_.missing_left;
  }

  const Real* histogram_;
  const FeatureBins& bins_;
  const Criterion<Real>& criterion_;
  Scanner<Real>& scanner_;
  size_t width_;
  const Real* total_;
  Real* left_;
  uint8_t filled_[kMostBins + 2];
  size_t count_ = 0;
  Split split_;
};

template <class Real>
COMBITREE_KERNEL Split search(BinSearch<Real>* search, Boundaries boundaries) {
  return search->run(boundaries);
}

}  // namespace

template <class Real>
Split best_bin_split(const Real* histogram, const Real* total, const FeatureBins& bins,
                     const Criterion<Real>& criterion, Boundaries boundaries,
                     Scanner<Real>& scanner) {
  BinSearch<Real> state(histogram, total, bins, criterion, scanner);
  return dispatch<search<Real>>(&state, boundaries);
}

template Split best_bin_split(const float*, const float*, const FeatureBins&,
                              const Criterion<float>&, Boundaries, Scanner<float>&);
template Split best_bin_split(const double*, const double*, const FeatureBins&,
                              const Criterion<double>&, Boundaries, Scanner<double>&);

}  // namespace combitree
