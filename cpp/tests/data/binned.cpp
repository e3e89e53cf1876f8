#include "data/binned.hpp"

#include <limits>
#include <numeric>

#include "check.hpp"
#include "data/histogram.hpp"
#include "data/sorting.hpp"
#include "runtime/random.hpp"

using namespace combitree;

namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::vector<Row> first_rows(size_t count) {
  std::vector<Row> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::vector<double> awkward_values(size_t count) {
  const double special[] = {kNaN, kInfinity, -kInfinity, 0.0, -0.0, 1e300, 1 + 1e-15, 1};
  Random random(1);
  std::vector<double> values(count);
  for (double& value : values)
    value = random.below(4) == 0 ? special[random.below(8)] : random.uniform() - 0.5;
  return values;
}

}  // namespace

TEST("the radix order is the stable sort's, with NaN last") {
  const std::vector<double> values = awkward_values(3000);
  std::vector<Row> expected = first_rows(values.size());
  std::stable_sort(expected.begin(), expected.end(), [&](Row a, Row b) {
    return values[a] < values[b] || (std::isnan(values[b]) && !std::isnan(values[a]));
  });
  CHECK(ascending_order(values) == expected);
}

TEST("each cell is in the first bin whose edge it does not pass") {
  const std::vector<double> cells = awkward_values(3 * 20001);
  Workers workers(3);
  const Table table = table_of(cells.data(), 20001, 3);
  const Binned binned(table, place_bins(table, first_rows(20001), {}, {37}, workers), workers);
  for (size_t slot = 0; slot < 3; ++slot) {
    const std::vector<double>& edges = binned.bins(slot).edges;
    CHECK(edges.size() == 37);
    for (size_t row = 0; row < 20001; ++row) {
      size_t bin = 0;
      while (bin < edges.size() && !(cells[3 * row + slot] <= edges[bin])) ++bin;
      CHECK(binned.cells()[row * binned.row_step() + binned.offset(slot)] == bin);
      CHECK(binned.bytes(slot)[row] == bin);
    }
  }
}

namespace {

// Every bin's sum, against adding up its rows one by one.
void check_histogram(const Binned& binned, const Table& table, size_t width) {
  const std::vector<Row> rows = spread_through(table.rows, 300, 1);
  std::vector<float> numbers(rows.size() * width);
  std::iota(numbers.begin(), numbers.end(), 0.0f);
  for (const HistogramLayout& layout : HistogramLayout::in_batches(binned, {}, width, 2000)) {
    std::vector<float> found(layout.size()), expected(layout.size());
    layout.add(rows, numbers.data(), 0, layout.slots().size(), found.data());
    layout.complete(found.data());
    for (size_t i = 0; i < layout.slots().size(); ++i) {
      const FeatureBins& bins = binned.bins(layout.slots()[i]);
      for (size_t n = 0; n < rows.size(); ++n) {
        const double cell = table.columns[bins.feature][rows[n]];
        Bin bin = 0;
        while (bin < bins.missing_bin() &&
               !(bins.is_categorical() ? cell == bins.categories[bin] : cell <= bins.edges[bin]))
          ++bin;
        CHECK(binned.bin(layout.slots()[i], rows[n]) == bin);
        for (size_t k = 0; k < width; ++k)
          expected[layout.start(i) + bin * width + k] += numbers[n * width + k];
      }
    }
    const size_t total = binned.is_sparse() ? width : 0;
    CHECK(std::equal(found.begin(), found.end() - total, expected.begin()));
  }
}

}  // namespace

TEST("histograms of bytes and of many categories are the sums of their rows") {
  std::vector<double> cells = awkward_values(3 * 2000);
  for (size_t row = 0; row < 2000; ++row) cells[3 * row + 1] = row % 700 - 1.0;
  Table table = table_of(cells.data(), 2000, 3);
  table.columns[1].categorical = true;
  Workers workers;
  for (const bool by_row : {false, true}) {
    const Binned binned(table, place_bins(table, first_rows(2000), {}, {}, workers), workers,
                        by_row);
    CHECK(binned.bins(1).categories.size() == 699);
    for (const size_t width : {1, 4, 8, 40}) check_histogram(binned, table, width);
  }
}

TEST("histograms of a sparse matrix are the sums of its rows, whichever way it is compressed") {
  constexpr size_t kSide = 1500;
  const std::vector<double> values = awkward_values(kSide * 30);
  std::vector<int64_t> starts{0};
  std::vector<int32_t> indices;
  for (size_t line = 0; line < kSide; ++line) {
    for (const Row index : spread_through(kSide, 30, line)) indices.push_back(index);
    starts.push_back(indices.size());
  }
  Workers workers;
  for (const bool by_rows : {false, true}) {
    const SparseMatrix matrix{by_rows, kSide, starts.data(), indices.data(),
                              Numbers::of(values.data())};
    Table table{kSide, {}};
    for (size_t j = 0; j < kSide; ++j)
      table.columns.push_back({{}, false, &matrix, static_cast<int32_t>(j)});
    const Binned binned(table, place_bins(table, first_rows(kSide), {}, {}, workers), workers);
    CHECK(binned.is_sparse() && binned.slots() == kSide);
    check_histogram(binned, table, 8);
  }
}

TEST("a parallel partition is the stable one") {
  std::vector<Row> rows = first_rows(70001), spare(rows.size()), expected = rows;
  const auto wanted = [](Row row) { return Random(row).below(3) == 0; };
  Workers workers(3);
  const size_t left = partition_rows(rows.data(), rows.size(), spare.data(), wanted, workers);
  CHECK(std::stable_partition(expected.begin(), expected.end(), wanted) == expected.begin() + left);
  CHECK(rows == expected);
}
