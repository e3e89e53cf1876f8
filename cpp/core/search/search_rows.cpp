#include "search/search_rows.hpp"

#include <cmath>
#include <cstdlib>
#include <iterator>
#include <map>
#include <utility>

#include "data/sorting.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/memory.hpp"
#include "runtime/random.hpp"
#include "search/tuning.hpp"

namespace combitree {
namespace {

using namespace search_tuning;

// Each row's rank in each of the strongest features, stretched by that feature's strength.
std::vector<uint8_t> positions_of(const Table& table, const Splitting& splitting,
                                  Workers& workers) {
  const size_t near = std::min(kNearFeatures, splitting.bins.size());
  const Binned binned(table, {splitting.bins.data(), splitting.bins.data() + near}, workers);
  std::vector<uint8_t> positions(table.rows * kNearFeatures);
  for (size_t slot = 0; slot < near; ++slot) {
    const double strongest = splitting.strengths[0];
    const double length =
        255 * (strongest > 0 ? std::sqrt(splitting.strengths[slot] / strongest) : 1);
    std::vector<double> ranks(binned.bins(slot).size());
    double below = 0;
    for (Row row = 0; row < table.rows; ++row) ranks[binned.bin(slot, row)] += 1;
    for (double& rank : ranks) rank = (below += rank) - rank / 2;
    for (Row row = 0; row < table.rows; ++row)
      positions[row * kNearFeatures + slot] =
          static_cast<uint8_t>(ranks[binned.bin(slot, row)] / below * length);
  }
  return positions;
}

// Writes each pool row's city-block distance from `own`, with its position in the low bits.
COMBITREE_KERNEL void measure(const uint8_t* __restrict own, const uint8_t* __restrict pool,
                              uint32_t count, uint32_t* __restrict keys) {
  for (uint32_t i = 0; i < count; ++i, pool += kNearFeatures) {
    int distance = 0;
    for (size_t slot = 0; slot < kNearFeatures; ++slot)
      distance += std::abs(own[slot] - pool[slot]);
    keys[i] = static_cast<uint32_t>(distance) << kPoolBits | i;
  }
}

// The `count` nearest rows to each row, itself included: (rows, count).
std::vector<Row> neighbours_of(const std::vector<uint8_t>& positions, size_t count,
                               Workers& workers) {
  const size_t rows = positions.size() / kNearFeatures;
  const std::vector<Row> pool = spread_through(rows, std::min(rows, kPool), 0);
  std::vector<uint8_t> pooled;
  for (const Row row : pool)
    pooled.insert(pooled.end(), &positions[row * kNearFeatures],
                  &positions[row * kNearFeatures] + kNearFeatures);
  std::vector<Row> neighbours(rows * count);
  workers.run_ranges(rows, 256, [&](size_t begin, size_t end, size_t) {
    std::vector<uint32_t> keys(pool.size());
    for (size_t row = begin; row < end; ++row) {
      dispatch<measure>(&positions[row * kNearFeatures], pooled.data(),
                        static_cast<uint32_t>(pool.size()), keys.data());
      std::partial_sort(keys.data(), keys.data() + count, keys.data() + keys.size());
      for (size_t k = 0; k < count; ++k) neighbours[row * count + k] = pool[keys[k] % kPool];
    }
  });
  return neighbours;
}

// Moving spreads the rows out, and off the values where many lie, such as 0. So each moved number
// is replaced by the real one of the same rank.
void match_margin(double* cells, size_t real, size_t all) {
  std::vector<double> seen;
  std::copy_if(cells, cells + real, std::back_inserter(seen), [](double x) { return x == x; });
  std::sort(seen.begin(), seen.end());
  const std::vector<double> moved(cells + real, cells + all);
  const std::vector<Row> order = ascending_order(moved);
  const size_t count = std::count_if(moved.begin(), moved.end(), [](double x) { return x == x; });
  for (size_t rank = 0; rank < count; ++rank)
    cells[real + order[rank]] = seen[(2 * rank + 1) * seen.size() / (2 * count)];
}

// For each feature, the first of the run of indicators that it is in, or -1 if it is not one. No
// row has a 1 in two columns of a run, so they are taken for the dummies of one variable.
std::map<int32_t, int32_t> dummy_runs(const Table& table, std::vector<int32_t> features) {
  std::sort(features.begin(), features.end());
  std::map<int32_t, int32_t> firsts;
  std::vector<double> cells(table.rows), taken(table.rows);
  int32_t first = -1;
  for (const int32_t feature : features) {
    table.columns[feature].read(0, table.rows, cells.data());
    if (!std::all_of(cells.begin(), cells.end(), [](double x) { return x == 0 || x == 1; })) {
      first = -1;
    } else if (first < 0 ||
               std::inner_product(cells.begin(), cells.end(), taken.begin(), 0.0) > 0) {
      first = feature;
      taken = cells;
    } else {
      for (size_t row = 0; row < table.rows; ++row) taken[row] += cells[row];
    }
    firsts[feature] = first;
  }
  return firsts;
}

}  // namespace

template <class Fill>
void SearchRows::rebuild(size_t rows, Workers& workers, Fill fill) {
  require_memory(10.0 * static_cast<double>(rows) * static_cast<double>(features_.size()),
                 "a search on this many rows and features");
  workers.run(features_.size(), [&](size_t j, size_t) {
    std::vector<double> cells(rows);
    fill(features_[j], table_.columns.at(features_[j]), cells.data());
    columns_[j] = std::move(cells);
  });
  table_ = {rows, std::vector<Column>(table_.columns.size())};
  for (size_t j = 0; j < features_.size(); ++j)
    table_.columns[features_[j]] = {Numbers::of(columns_[j].data())};
}

SearchRows::SearchRows(const Table& source, std::vector<int32_t> features, size_t most,
                       uint64_t seed, Workers& workers)
    : source_(source),
      features_(std::move(features)),
      real_(spread_through(source.rows, std::min(most, source.rows), seed)),
      seed_(seed),
      columns_(features_.size()),
      table_(source) {
  if (source.rows <= most) return;
  rebuild(most, workers, [&](int32_t, const Column& column, double* cells) {
    column.gather(real_.data(), most, cells);
  });
}

Table SearchRows::whole_copy(size_t copy) const {
  Table whole = source_;
  for (size_t j = 0; j < features_.size(); ++j)
    whole.columns[features_[j]] = {Numbers::of(&columns_[j][copy * source_.rows])};
  return whole;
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
  const std::map<int32_t, int32_t> runs = dummy_runs(table_, features_);
  rebuild(real * (copies + 1), workers, [&](int32_t feature, const Column& column, double* cells) {
    const int32_t run = runs.at(feature);
    const auto found = slots.find(run < 0 ? feature : run);
    const size_t slot = found == slots.end() ? slots.size() : found->second;
    const bool is_number = run < 0 && slot < slots.size() && !splitting.bins[slot].is_categorical();
    Random random(seed_, slot + 2);
    column.read(0, real, cells);
    for (size_t i = 0; i < steps.size(); ++i) {
      const double own = cells[i % real], to = cells[steps[i].to];
      const double moved = own + kStride * (to - cells[steps[i].from]);
      // Categories, dummies and missing values cannot move part of the way, so they jump now and
      // then. The dummies of a run jump together.
      cells[real + i] = is_number && std::isfinite(moved) ? moved : random.below(3) ? own : to;
    }
    if (is_number) match_margin(cells, real, real + steps.size());
  });
}

}  // namespace combitree
