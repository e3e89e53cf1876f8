#include "search/search_rows.hpp"

#include <cmath>
#include <cstdlib>
#include <map>
#include <utility>

#include "runtime/dispatch.hpp"
#include "runtime/memory.hpp"
#include "runtime/random.hpp"

namespace combitree {
namespace {

constexpr size_t kAxes = 32;    // Nearness is judged on this many of the strongest features,
constexpr size_t kPool = 4096;  // among this many rows.
constexpr size_t kPoolBits = 12;
constexpr size_t kNeighbours = 16;
constexpr double kStride = 0.6;  // The share of the way from one neighbour to another.

// Each row's rank on each axis, stretched by how much the sample makes of that feature.
std::vector<uint8_t> positions_of(const Table& table, const Splitting& splitting,
                                  Workers& workers) {
  const size_t axes = std::min(kAxes, splitting.bins.size());
  const Binned binned(table, {splitting.bins.data(), splitting.bins.data() + axes}, workers);
  std::vector<uint8_t> positions(table.rows * kAxes);
  for (size_t axis = 0; axis < axes; ++axis) {
    const double strongest = splitting.strengths[0];
    const double length =
        255 * (strongest > 0 ? std::sqrt(splitting.strengths[axis] / strongest) : 1);
    std::vector<double> ranks(binned.bins(axis).size());
    double below = 0;
    for (Row row = 0; row < table.rows; ++row) ranks[binned.bin(axis, row)] += 1;
    for (double& rank : ranks) rank = (below += rank) - rank / 2;
    for (Row row = 0; row < table.rows; ++row)
      positions[row * kAxes + axis] =
          static_cast<uint8_t>(ranks[binned.bin(axis, row)] / below * length);
  }
  return positions;
}

// Writes each pool row's city-block distance from `own`, with its position in the low bits.
COMBITREE_KERNEL void measure(const uint8_t* __restrict own, const uint8_t* __restrict pool,
                              uint32_t count, uint32_t* __restrict keys) {
  for (uint32_t i = 0; i < count; ++i, pool += kAxes) {
    int distance = 0;
    for (size_t axis = 0; axis < kAxes; ++axis) distance += std::abs(own[axis] - pool[axis]);
    keys[i] = static_cast<uint32_t>(distance) << kPoolBits | i;
  }
}

// The `count` nearest rows to each row, itself included: (rows, count).
std::vector<Row> neighbours_of(const std::vector<uint8_t>& positions, size_t count,
                               Workers& workers) {
  const size_t rows = positions.size() / kAxes;
  const std::vector<Row> pool = spread_through(rows, std::min(rows, kPool), 0);
  std::vector<uint8_t> pooled;
  for (const Row row : pool)
    pooled.insert(pooled.end(), &positions[row * kAxes], &positions[row * kAxes] + kAxes);
  std::vector<Row> neighbours(rows * count);
  workers.run_ranges(rows, 256, [&](size_t begin, size_t end, size_t) {
    std::vector<uint32_t> keys(pool.size());
    for (size_t row = begin; row < end; ++row) {
      dispatch<measure>(&positions[row * kAxes], pooled.data(), static_cast<uint32_t>(pool.size()),
                        keys.data());
      std::partial_sort(keys.data(), keys.data() + count, keys.data() + keys.size());
      for (size_t k = 0; k < count; ++k) neighbours[row * count + k] = pool[keys[k] % kPool];
    }
  });
  return neighbours;
}

}  // namespace

template <class Fill>
void SearchRows::rebuild(size_t rows, Workers& workers, Fill fill) {
  require_memory(10.0 * static_cast<double>(rows) * static_cast<double>(features_.size()),
                 "a search on this many rows and features");
  workers.run(features_.size(), [&](size_t j, size_t) {
    std::vector<double> cells(rows);
    Column& column = table_.columns.at(features_[j]);
    fill(features_[j], column, cells.data());
    columns_[j] = std::move(cells);
    column = {Numbers::of(columns_[j].data())};
  });
  table_.rows = rows;
}

SearchRows::SearchRows(const Table& source, std::vector<int32_t> features, size_t most,
                       uint64_t seed, Workers& workers)
    : features_(std::move(features)), seed_(seed), columns_(features_.size()), table_(source) {
  if (source.rows <= most) return;
  const std::vector<Row> rows = spread_through(source.rows, most, seed);
  rebuild(most, workers, [&](int32_t, const Column& column, double* cells) {
    column.gather(rows.data(), most, cells);
  });
}

void SearchRows::smooth(const Splitting& splitting, size_t copies, Workers& workers) {
  const size_t real = table_.rows, count = std::min(kNeighbours, real);
  const std::vector<Row> neighbours =
      neighbours_of(positions_of(table_, splitting, workers), count, workers);
  struct Step {
    Row from, to;
  };
  std::vector<Step> steps(real * copies);
  Random picks(seed_, 1);
  for (size_t i = 0; i < steps.size(); ++i)
    for (Row* end : {&steps[i].from, &steps[i].to})
      *end = neighbours[i % real * count + picks.below(count)];
  // Draws go by a feature's strength and not its position, so column order changes nothing.
  std::map<int32_t, size_t> slots;
  for (const FeatureBins& bins : splitting.bins) slots.emplace(bins.feature, slots.size());
  rebuild(real * (copies + 1), workers, [&](int32_t feature, const Column& column, double* cells) {
    const auto found = slots.find(feature);
    const size_t slot = found == slots.end() ? slots.size() : found->second;
    const bool is_number = slot < slots.size() && !splitting.bins[slot].is_categorical();
    Random random(seed_, slot + 2);
    column.read(0, real, cells);
    for (size_t i = 0; i < steps.size(); ++i) {
      const double own = cells[i % real], to = cells[steps[i].to];
      const double moved = own + kStride * (to - cells[steps[i].from]);
      // Categories and missing values cannot move part of the way, so they jump now and then.
      cells[real + i] = is_number && std::isfinite(moved) ? moved : random.below(3) ? own : to;
    }
  });
}

}  // namespace combitree
