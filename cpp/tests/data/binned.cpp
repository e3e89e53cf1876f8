#include "data/binned.hpp"

#include <limits>
#include <numeric>

#include "check.hpp"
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
  const Binned binned(table_of(cells.data(), 20001, 3), first_rows(20001), {}, {37}, workers);
  for (size_t slot = 0; slot < 3; ++slot) {
    const std::vector<double>& edges = binned.bins(slot).edges;
    CHECK(edges.size() == 37);
    for (size_t row = 0; row < 20001; ++row) {
      size_t bin = 0;
      while (bin < edges.size() && !(cells[3 * row + slot] <= edges[bin])) ++bin;
      CHECK(binned.row(row)[slot] == bin && binned.column(slot)[row] == bin);
    }
  }
}

TEST("a sparse column bins like its dense twin, and a constant one has no slot") {
  const double cells[] = {0, 7, -1, 7, 0, 7, 3, 7}, stored[] = {-1, 3};
  const Row places[] = {1, 3};
  Table table = table_of(cells, 4, 2);
  table.columns.push_back({Column::Type::sparse, stored, 0, places, 2});
  Workers workers;
  const Binned binned(table, first_rows(4), {}, {}, workers);
  CHECK(binned.slots() == 2 && binned.bins(1).feature == 2);
  CHECK(binned.bins(0).edges == std::vector{-0.5, 1.5, kInfinity});
  CHECK(std::equal(binned.column(0), binned.column(0) + 4, binned.column(1)));
}

TEST("a parallel partition is the stable one") {
  std::vector<Row> rows = first_rows(70001), spare(rows.size()), expected = rows;
  const auto wanted = [](Row row) { return Random(row).below(3) == 0; };
  Workers workers(3);
  const size_t left = partition_rows(rows.data(), rows.size(), spare.data(), wanted, workers);
  CHECK(std::stable_partition(expected.begin(), expected.end(), wanted) == expected.begin() + left);
  CHECK(rows == expected);
}
