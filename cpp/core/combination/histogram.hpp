// Histograms: a region's statistics, summed for each bin of each feature.
#pragma once

#include <memory>
#include <vector>

#include "combination/pool.hpp"
#include "data/binned.hpp"

namespace combitree {

// Uninitialised numbers on a cache-line boundary.
template <class Real>
class Aligned {
 public:
  Aligned() = default;
  explicit Aligned(size_t count) : storage_(new Real[count + 64 / sizeof(Real)]), size_(count) {}

  size_t size() const { return storage_ ? size_ : 0; }
  Real* data() const {
    const auto address = reinterpret_cast<uintptr_t>(storage_.get());
    return storage_.get() + (64 - address % 64) % 64 / sizeof(Real);
  }
  // Discards the contents if it has to grow.
  Real* at_least(size_t count) {
    if (size() < count) *this = Aligned(count);
    return data();
  }

 private:
  std::unique_ptr<Real[]> storage_;
  size_t size_ = 0;
};

// Some of a Binned's features, and where each one's bins start in a histogram of them.
struct HistogramLayout {
  std::vector<uint32_t> slots;
  std::vector<size_t> starts{0};  // In numbers, with the total last.

  size_t size() const { return starts.back(); }
  void add(uint32_t slot, size_t numbers) {
    slots.push_back(slot);
    starts.push_back(size() + numbers);
  }
};

template <class Real>
class HistogramBuilder {
 public:
  HistogramBuilder(const Binned& binned, Workers& workers)
      : binned_(binned), workers_(workers), scratch_(workers.size()) {}

  // Overwrites layout.size() numbers at `out`.
  void build(const Pool<Real>& pool, const Leaf<Real>& leaf, Rows rows,
             const HistogramLayout& layout, Real* out);

 private:
  struct Scratch {
    Aligned<Real> statistics;
    std::vector<double> for_pool;
  };

  const Binned& binned_;
  Workers& workers_;
  std::vector<Scratch> scratch_;
  Aligned<Real> parts_;
};

}  // namespace combitree
