#include "consensus/metrics/matching.hpp"

#include <array>

#include "runtime/dispatch.hpp"
#include "runtime/memory.hpp"

namespace combitree::consensus {
namespace {

constexpr size_t kAhead = 12;
using Lanes = std::array<uint32_t, kBatchTrees>;

// A batch of trees, by row. Each node that a row ends at has a counter of its own.
struct Batch {
  std::vector<Lanes> counter_of;
  std::array<uint64_t, kBatchTrees> pairs{};
  std::array<size_t, kBatchTrees> ends{};  // Of each lane's counters; 0 for an idle lane.
  size_t counters = 0;

  void load(const Tree* const* trees, size_t count, const int32_t* nodes, size_t rows) {
    counter_of.resize(rows);
    std::vector<uint32_t> numbers[kBatchTrees];
    ends = {};
    counters = kBatchTrees;  // The first are for idle lanes.
    for (size_t i = 0; i < count; ++i) {
      numbers[i].resize(trees[i]->size());
      for (size_t row = 0; row < rows; ++row) ++numbers[i][nodes[i * rows + row]];
      pairs[i] = 0;
      for (uint32_t& number : numbers[i]) {
        pairs[i] += pairs_among(number);
        if (number > 0) number = static_cast<uint32_t>(counters++);
      }
      ends[i] = counters;
    }
    for (size_t row = 0; row < rows; ++row)
      for (uint32_t i = 0; i < kBatchTrees; ++i)
        counter_of[row][i] = i < count ? numbers[i][nodes[i * rows + row]] : i;
  }
};

// Counts one row of the contingency table at a time, for the whole batch, and empties it again.
// Neighbouring increments then belong to different trees, and never wait for one another.
std::array<uint64_t, kBatchTrees> shared_pairs(const LeafRows& leaf_rows, const Batch& batch) {
  std::array<uint64_t, kBatchTrees> shared{};
  std::vector<uint32_t> tally(batch.counters);
  uint32_t* counts = tally.data();
  const Lanes* counter_of = batch.counter_of.data();
  for (size_t node = 0; node < leaf_rows.size(); ++node) {
    const Rows rows = leaf_rows.at(node);
    if (rows.size < 2) continue;
    for (size_t k = 0; k < rows.size; ++k) {
      if (k + kAhead < rows.size) COMBITREE_PREFETCH(counter_of + rows[k + kAhead]);
      for (const uint32_t counter : counter_of[rows[k]]) ++counts[counter];
    }
    const auto take = [&](size_t lane, size_t counter) {
      shared[lane] += pairs_among(counts[counter]);
      counts[counter] = 0;
    };
    if (rows.size * kBatchTrees < batch.counters) {
      for (const Row row : rows)
        for (size_t lane = 0; lane < kBatchTrees; ++lane) take(lane, counter_of[row][lane]);
    } else {
      for (size_t lane = 0, counter = kBatchTrees; lane < kBatchTrees; ++lane)
        for (; counter < batch.ends[lane]; ++counter) take(lane, counter);
    }
  }
  return shared;
}

}  // namespace

double matching_distance(uint64_t one, uint64_t other, uint64_t both, size_t rows) {
  if (rows < 2) return 0;
  return static_cast<double>(one + other - 2 * both) / static_cast<double>(pairs_among(rows));
}

void matching_distances(const Trees& some, const Trees& others, const Table& table,
                        Workers& workers, double* out) {
  const bool same = &some == &others;
  const size_t rows = table.rows, size = others.size();
  require_memory(
      4.0 * static_cast<double>(rows) * static_cast<double>(some.size() + 2 * kBatchTrees),
      "matching distances on this many rows of X");
  std::vector<LeafRows> leaf_rows(some.size());
  const auto group = [&](size_t first, size_t count, const int32_t* nodes) {
    workers.run(count, [&](size_t i, size_t) {
      leaf_rows[first + i] = LeafRows(nodes + i * rows, rows, some[first + i]->size());
    });
  };
  if (!same) for_each_batch(some, table, workers, group);

  Batch batch;
  for_each_batch(others, table, workers, [&](size_t first, size_t count, const int32_t* nodes) {
    if (same) group(first, count, nodes);
    batch.load(others.data() + first, count, nodes, rows);
    workers.run(same ? first + count : some.size(), [&](size_t a, size_t) {
      const auto shared = shared_pairs(leaf_rows[a], batch);
      for (size_t i = 0; i < count; ++i) {
        const double distance =
            matching_distance(leaf_rows[a].pairs(), batch.pairs[i], shared[i], rows);
        out[a * size + first + i] = distance;
        if (same && a < first) out[(first + i) * size + a] = distance;
      }
    });
  });
}

}  // namespace combitree::consensus
