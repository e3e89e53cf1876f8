#include "grow/histogram_builder.hpp"

#include <algorithm>

namespace combitree {
namespace {

constexpr size_t kCacheBytes = 1 << 20;  // Of histogram that one pass over the rows fills.
constexpr size_t kPartsBytes = 8 << 20;  // Of partial histograms, in all.
constexpr size_t kPartRows = 2048;       // Fewer would not repay clearing and adding a part.
constexpr size_t kMostTasks = 16;

}  // namespace

// The work is cut two ways: the slots into bands whose bins stay in cache, and the rows into parts
// with histograms of their own, which are then added in order.
template <class Real>
void HistogramBuilder<Real>::build(const LeafSolver<Real>& solver, const Leaf<Real>& leaf,
                                   Rows rows, const HistogramLayout& layout, Real* out) {
  const size_t width = layout.width(), size = layout.size();
  const size_t slots = layout.slots().size(), bytes = size * sizeof(Real);
  const size_t bands =
      layout.is_sparse() ? 1 : std::clamp<size_t>(bytes / kCacheBytes, 1, (slots + 7) / 8);
  const size_t worthwhile = std::min(
      {rows.size / kPartRows, std::min(budget_, kPartsBytes) / bytes + 1, kMostTasks / bands});
  const size_t parts = worthwhile < 2 ? 1 : worthwhile / 2 * 2;
  const size_t block = std::clamp<size_t>(32768 / (width * sizeof(Real)), 16, kLeafBlock);
  Real* others = parts_.at_least((parts - 1) * size);

  workers_.run(bands * parts, [&](size_t task, size_t thread) {
    const size_t part = task % parts, band = task / parts;
    const size_t first = band * slots / bands, last = (band + 1) * slots / bands;
    Real* histogram = part == 0 ? out : others + (part - 1) * size;
    std::fill(histogram + layout.start(first), histogram + layout.start(last), Real{0});
    PerThread& own = threads_[thread];
    Real* statistics = own.statistics.at_least(block * width + kLanes);
    const size_t begin = part * rows.size / parts;
    const Rows share = rows.part(begin, (part + 1) * rows.size / parts - begin);
    for (size_t at = 0; at < share.size; at += block) {
      if (at / block % 8 == 7) workers_.check();
      const Rows next = share.part(at, block);
      layout.prefetch(next);
      Row kept[kLeafBlock];
      const Rows taken(kept, solver.statistics(leaf, next, statistics, kept, own.scratch));
      layout.add(taken, statistics, first, last, histogram);
    }
  });
  workers_.run_ranges(parts > 1 ? size : 0, 2048, [&](size_t begin, size_t end, size_t) {
    for (size_t part = 1; part < parts; ++part)
      dispatch<add_to<Real>>(out + begin, others + (part - 1) * size + begin, end - begin);
  });
  layout.complete(out);
}

template class HistogramBuilder<float>;
template class HistogramBuilder<double>;

}  // namespace combitree
