#include "consensus/metrics/partition.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/dispatch.hpp"
#include "runtime/memory.hpp"

namespace combitree::consensus {
namespace {

// A panel holds the values of kLanes trees side by side, for one chunk of rows.
constexpr size_t kLanes = 8, kHalf = kLanes / 2;
constexpr size_t kPanelCells = 2048, kPanelsPerTask = 8;
constexpr size_t kMostParts = 64;

// Differences, not products of values: equal trees are then exactly 0 apart, whatever the offset.
COMBITREE_KERNEL void sum_squared_gaps(const double* __restrict some, const double* __restrict all,
                                       size_t cells, double* __restrict out) {
  double sums[kHalf][kLanes] = {};
  for (size_t k = 0; k < cells; ++k, some += kLanes, all += kLanes)
    for (size_t i = 0; i < kHalf; ++i) {
      COMBITREE_LANES
      for (size_t j = 0; j < kLanes; ++j) sums[i][j] += (some[i] - all[j]) * (some[i] - all[j]);
    }
  for (size_t i = 0; i < kHalf; ++i)
    for (size_t j = 0; j < kLanes; ++j) out[i * kLanes + j] = sums[i][j];
}

COMBITREE_KERNEL void add_values(const double* __restrict values, const int32_t* nodes,
                                 size_t count, size_t width, double weight,
                                 double* __restrict out) {
  if (width == 1)
    for (size_t row = 0; row < count; ++row) out[row] += weight * values[nodes[row]];
  else
    for (size_t row = 0; row < count; ++row)
      for (size_t c = 0; c < width; ++c)
        out[row * width + c] += weight * values[nodes[row] * width + c];
}

// route(t, nodes) writes where tree t sends the block's `count` rows.
template <class Route>
void block_means(const Sample& sample, size_t count, const StandIns& stand_ins, double* out,
                 Route route) {
  std::fill_n(out, count * sample.width(), 0.0);
  int32_t nodes[Router::kBlock];
  for (size_t t = 0; t < sample.size(); ++t) {
    route(t, nodes);
    if (t < stand_ins.size() && !stand_ins[t].empty())
      for (size_t i = 0; i < count; ++i) nodes[i] = stand_ins[t][nodes[i]];
    dispatch<add_values>(sample.trees[t]->value(0), &nodes[0], count, sample.width(),
                         sample.weights[t], out);
  }
}

class Panels {
 public:
  Panels(const Trees& trees, const Table& table, Workers& workers)
      : trees_(trees),
        width_(free_width(trees)),
        chunk_(std::min(table.rows, std::max<size_t>(kPanelCells / width_, 32))),
        count_(Workers::ranges(trees.size(), kLanes)),
        routers_(workers.size(), Router(table, features_of(trees))) {
    require_memory(
        8.0 * static_cast<double>(count_ * kLanes) * static_cast<double>(chunk_ * width_),
        "comparing trees with this many classes");
    cells_.resize(count_ * kLanes * chunk_ * width_);
  }

  size_t width() const { return width_; }
  size_t chunk() const { return chunk_; }
  size_t count() const { return count_; }
  double* panel(size_t index) { return cells_.data() + index * kLanes * chunk_ * width_; }

  void load(size_t first, size_t rows, Workers& workers) {
    const size_t batches = Workers::ranges(count_, kPanelsPerTask), per = kLanes * kPanelsPerTask;
    workers.run(batches * Workers::ranges(rows, Router::kBlock), [&](size_t task, size_t thread) {
      const size_t begin = task / batches * Router::kBlock, from = task % batches * per;
      const size_t count = std::min(Router::kBlock, rows - begin);
      routers_[thread].load(first + begin, first + begin + count);
      int32_t nodes[Router::kBlock];
      for (size_t t = from; t < std::min(from + per, trees_.size()); ++t) {
        routers_[thread].route(*trees_[t], nodes);
        double* lane = panel(t / kLanes) + begin * width_ * kLanes + t % kLanes;
        for (size_t c = 0; c < width_; ++c)
          for (size_t row = 0; row < count; ++row)
            lane[(row * width_ + c) * kLanes] = trees_[t]->value(nodes[row])[c];
      }
    });
  }

 private:
  const Trees& trees_;
  size_t width_, chunk_, count_;
  std::vector<Router> routers_;
  std::vector<double> cells_;
};

}  // namespace

size_t free_width(const Trees& trees) {
  if (trees[0]->width() != 2) return trees[0]->width();
  for (const Tree* tree : trees)
    for (size_t i = 0; i < tree->size(); ++i)
      if (std::abs(tree->value(i)[0] + tree->value(i)[1] - 1) > 1e-14) return 2;
  return 1;
}

void mean_values(const Sample& sample, const Table& table, Rows rows, Workers& workers, double* out,
                 const StandIns& stand_ins) {
  const std::vector<int32_t> features = features_of(sample.trees);
  std::vector<std::optional<Router>> routers(workers.size());
  workers.run_ranges(rows.size, Router::kBlock, [&](size_t begin, size_t end, size_t thread) {
    const Rows block = rows.part(begin, end - begin);
    double* means = out + begin * sample.width();
    if (sample.routed == &table)
      return block_means(sample, block.size, stand_ins, means, [&](size_t t, int32_t* nodes) {
        for (const Row row : block) *nodes++ = (*sample.routes)[t * table.rows + row];
      });
    Router& router = routers[thread] ? *routers[thread] : routers[thread].emplace(table, features);
    router.load(block);
    block_means(sample, block.size, stand_ins, means,
                [&](size_t t, int32_t* nodes) { router.route(*sample.trees[t], nodes); });
  });
}

void partition_distances(const Trees& trees, const Table& table, Workers& workers, double* out) {
  const size_t size = trees.size();
  Panels panels(trees, table, workers);
  std::fill_n(out, size * size, 0.0);
  for (size_t first = 0; first < table.rows; first += panels.chunk()) {
    const size_t rows = std::min(panels.chunk(), table.rows - first);
    panels.load(first, rows, workers);
    workers.run(panels.count(), [&](size_t a, size_t) {
      double sums[kLanes * kLanes];
      for (size_t b = a; b < panels.count(); ++b) {
        for (const size_t lane : {size_t{0}, kHalf})
          dispatch<sum_squared_gaps>(panels.panel(a) + lane, panels.panel(b), rows * panels.width(),
                                     sums + lane * kLanes);
        for (size_t i = a * kLanes; i < std::min(size, (a + 1) * kLanes); ++i)
          for (size_t j = b * kLanes; j < std::min(size, (b + 1) * kLanes); ++j)
            out[i * size + j] += sums[i % kLanes * kLanes + j % kLanes];
      }
    });
  }
  const auto copies = static_cast<double>(trees[0]->width() / panels.width());
  workers.run(size, [&](size_t i, size_t) {
    for (size_t j = i + 1; j < size; ++j)
      out[j * size + i] = out[i * size + j] *= copies / static_cast<double>(table.rows);
  });
}

std::vector<double> gaps_to_mean(const Trees& candidates, const Sample& sample, const Table& table,
                                 Workers& workers) {
  const size_t width = sample.width();
  const size_t step = std::max(Router::kBlock, Workers::ranges(table.rows, kMostParts));
  const std::vector<int32_t> features = features_of(sample.trees);
  std::vector<std::vector<double>> parts(kMostParts, std::vector<double>(candidates.size()));
  workers.run_ranges(table.rows, step, [&](size_t first, size_t last, size_t) {
    Router router(table, features);
    std::vector<double> means(Router::kBlock * width);
    int32_t nodes[Router::kBlock];
    for (size_t begin = first; begin < last; begin += Router::kBlock) {
      workers.check();
      const size_t count = std::min(Router::kBlock, last - begin);
      router.load(begin, begin + count);
      block_means(sample, count, {}, means.data(),
                  [&](size_t t, int32_t* ends) { router.route(*sample.trees[t], ends); });
      for (size_t i = 0; i < candidates.size(); ++i) {
        router.route(*candidates[i], nodes);
        double sum = 0;
        for (size_t row = 0; row < count; ++row)
          sum += squared_gap(candidates[i]->value(nodes[row]), &means[row * width], width);
        parts[first / step][i] += sum;
      }
    }
  });
  std::vector<double> gaps(candidates.size());
  for (const std::vector<double>& part : parts)
    for (size_t i = 0; i < gaps.size(); ++i) gaps[i] += part[i] / static_cast<double>(table.rows);
  return gaps;
}

}  // namespace combitree::consensus
