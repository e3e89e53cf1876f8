#include "combination/histogram.hpp"

#include <algorithm>

namespace combitree {
namespace {

constexpr size_t kVectorBytes = 32;
constexpr size_t kCacheBytes = 1 << 20;  // Of histogram that one pass over the rows fills.
constexpr size_t kPartsBytes = 8 << 20;  // Of partial histograms, in all.

struct Band {
  const uint32_t* slots;
  const size_t* starts;
  size_t count;
};

// The hot loop. With kVectors known, a row's statistics stay in registers across the features.
template <size_t kVectors, class Real>
COMBITREE_KERNEL void add_rows(const Binned* binned, Rows rows, const Real* statistics,
                               size_t width, Band band, Real* histogram) {
  constexpr size_t kPerVector = kVectorBytes / sizeof(Real);
  if (kVectors) width = kVectors * kPerVector;
  const uint8_t* cells = binned->row(0);
  const size_t stride = binned->slots();
  for (size_t i = 0; i < rows.size; ++i, statistics += width) {
    const uint8_t* bins = cells + rows[i] * stride;
    Real held[kVectors ? kVectors * kPerVector : 1];
    for (size_t v = 0; v < kVectors * kPerVector; v += kPerVector)
      COMBITREE_LANES for (size_t k = 0; k < kPerVector; ++k) held[v + k] = statistics[v + k] + 0;
    const Real* term = kVectors ? held : statistics;
    for (size_t j = 0; j < band.count; ++j) {
      Real* sum = histogram + band.starts[j] + bins[band.slots[j]] * width;
      for (size_t v = 0; v < width; v += kPerVector)
        COMBITREE_LANES for (size_t k = 0; k < kPerVector; ++k) sum[v + k] += term[v + k];
    }
  }
}

}  // namespace

// The work is cut two ways: the features into bands whose bins stay in cache, and the rows into
// parts with histograms of their own, which are then added in order.
template <class Real>
void HistogramBuilder<Real>::build(const Pool<Real>& pool, const Leaf<Real>& leaf, Rows rows,
                                   const HistogramLayout& layout, Real* out) {
  const size_t width = pool.shape().template width<Real>(), size = layout.size();
  const size_t features = layout.slots.size(), bytes = size * sizeof(Real);
  const size_t bands = std::clamp<size_t>(bytes / kCacheBytes, 1, (features + 7) / 8);
  const size_t worthwhile =
      std::min({rows.size / 2048, kPartsBytes / bytes, 16 / bands, size_t{8}});
  const size_t parts = worthwhile < 2 ? 1 : worthwhile / 2 * 2;
  const size_t block = std::clamp<size_t>(32768 / (width * sizeof(Real)), 16, kPoolBlock);
  Real* others = parts_.at_least((parts - 1) * size);

  workers_.run(bands * parts, [&](size_t task, size_t thread) {
    const size_t part = task % parts, first = task / parts * features / bands;
    const Band band{&layout.slots[first], &layout.starts[first],
                    (task / parts + 1) * features / bands - first};
    Real* histogram = part == 0 ? out : others + (part - 1) * size;
    std::fill(histogram + band.starts[0], histogram + band.starts[band.count], Real{0});
    Scratch& scratch = scratch_[thread];
    Real* statistics = scratch.statistics.at_least(block * width + kLanes);
    const size_t begin = part * rows.size / parts;
    const Rows share = rows.part(begin, (part + 1) * rows.size / parts - begin);
    for (size_t at = 0; at < share.size; at += block) {
      if (at / block % 8 == 7) workers_.check();
      const Rows next = share.part(at, block);
      for (const Row row : next) COMBITREE_PREFETCH(binned_.row(row) + band.slots[0]);
      Row kept[kPoolBlock];
      const Rows taken(kept, pool.statistics(leaf, next, statistics, kept, scratch.for_pool));
      with_fixed_size<4>(width * sizeof(Real) / kVectorBytes, [&](auto vectors) {
        dispatch<add_rows<vectors(), Real>>(&binned_, taken, statistics, width, band, histogram);
      });
    }
  });
  if (parts == 1) return;
  workers_.run_ranges(size, 4096, [&](size_t begin, size_t end, size_t) {
    for (size_t part = 1; part < parts; ++part)
      dispatch<add_to<Real>>(out + begin, others + (part - 1) * size + begin, end - begin);
  });
}

template class HistogramBuilder<float>;
template class HistogramBuilder<double>;

}  // namespace combitree
