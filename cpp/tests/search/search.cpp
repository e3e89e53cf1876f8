#include <cmath>
#include <numeric>
#include <set>

#include "runtime/random.hpp"
#include "search/local_search.hpp"
#include "search/offers.hpp"
#include "search/search_rows.hpp"

namespace combitree {
namespace {

constexpr size_t kRows = 150, kColumns = 3;

// Uniform numbers, of which one in twenty is missing.
struct Rowset {
  std::vector<double> cells = std::vector<double>(kRows * kColumns);
  std::vector<Row> rows = std::vector<Row>(kRows);
  Table table;
  Splitting splitting;
  Workers workers;

  Rowset() {
    Random random(1);
    for (double& cell : cells) cell = random.below(20) ? random.uniform() : std::nan("");
    table = table_of(cells.data(), kRows, kColumns);
    std::iota(rows.begin(), rows.end(), Row{0});
    splitting = {place_bins(table, rows, {}, {kMostBins}, workers), {1, 1, 1}};
  }
};

std::vector<double> noise(size_t count, double offset) {
  std::vector<double> numbers(count);
  Random random(count);
  for (double& number : numbers) number = offset + random.uniform();
  return numbers;
}

TEST("the squared gap offers the best cut of every feature, at its true gain") {
  Rowset data;
  const Binned binned(data.table, data.splitting.bins, data.workers);
  const std::vector<double> weights = noise(kRows, 0.1);
  for (const size_t width : {1, 3, 4, 8, 20})
    for (const Weights each : {Weights{}, Weights{weights.data()}})
      check_offers(binned, *squared_gap_objective(binned, noise(kRows * width, 1e6), width, each)(),
                   {data.rows.begin() + 30, data.rows.end()});
}

TEST("a search keeps its limits, and beats the greedy tree alike on any number of threads") {
  Rowset data;
  const Binned binned(data.table, data.splitting.bins, data.workers);
  const SearchLimits limits{6, 3, {12}};
  const MakeObjective objective =
      squared_gap_objective(binned, noise(kRows, 0), 1, {}, limits.least);
  const auto search = [&](double effort, int threads) {
    Workers workers(threads);
    return local_search(binned, kRows, objective, {}, {limits, effort}, workers);
  };
  const Candidate best = search(2e7, 1);
  CHECK(best.leaves() <= 6);
  for (const int32_t node : best.subtree())
    CHECK(best.rows_of(node).size >= 12 && best.nodes[node].depth <= 4);
  CHECK(best.cost() < search(0, 1).cost());
  CHECK(best.rows == search(2e7, 3).rows);
}

TEST("synthetic rows hold only real cells, and keep each column's distribution") {
  Rowset data;
  SearchRows rows(data.table, {0, 1, 2}, kRows, 0, data.workers);
  rows.smooth(data.splitting, 9, data.workers);
  for (const Column& column : rows.table().columns) {
    std::vector<double> cells(10 * kRows);
    column.read(0, cells.size(), cells.data());
    std::set<double> real;
    double below[2] = {}, known[2] = {};
    for (size_t i = 0; i < cells.size(); ++i) {
      if (std::isnan(cells[i])) continue;
      if (i < kRows) real.insert(cells[i]);
      CHECK(real.count(cells[i]) == 1);
      known[i >= kRows] += 1;
      below[i >= kRows] += cells[i] < 0.1;
    }
    NEAR(below[1] / known[1], below[0] / known[0], 0.002);
  }
}

}  // namespace
}  // namespace combitree
