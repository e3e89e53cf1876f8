#include <algorithm>
#include <memory>

#include "check.hpp"
#include "runtime/random.hpp"
#include "search/objective.hpp"
#include "selection/plan.hpp"
#include "selection/selection.hpp"

namespace combitree::selection {
namespace {

constexpr size_t kRows = 300, kFeatures = 3;

// The best option changes along the first feature. Some cells are missing.
struct Example {
  std::vector<double> cells;
  Table table;
  Problem problem;

  explicit Example(size_t options) : cells(kRows * kFeatures) {
    Random random(options);
    for (double& cell : cells) cell = random.below(10) ? random.below(20) : std::nan("");
    table = table_of(cells.data(), kRows, kFeatures);
    problem = {options, {}, std::vector<double>(kRows, 1), {}, {}, {}, 5, kRows};
    for (size_t k = 0; k < options; ++k) problem.prices.push_back(k / (options - 1.0));
    for (Row row = 0; row < kRows; ++row) {
      const size_t best = table.columns[0][row] > 9 ? options - 1 : 0;
      for (size_t k = 0; k < options; ++k)
        problem.regrets.push_back(static_cast<float>(random.uniform() + (k != best)) / 2);
      problem.folds.push_back(static_cast<int32_t>(row % 5));
      problem.units.push_back(static_cast<int32_t>(row));
    }
  }

  double least_sum(const std::vector<Row>& rows) const {
    const std::vector<double> sums = sums_of(problem, rows);
    return *std::min_element(sums.begin(), sums.end() - 1);
  }
};

TEST("each slot's offer gains as much as the best of all its cuts") {
  for (const size_t options : {2, 5, 6, 19})
    for (const size_t least : {1, 120}) {
      const Example example(options);
      Workers workers(1);
      const std::vector<Row> rows = first_rows(kRows);
      const Binned binned(example.table, place_bins(example.table, rows, {}, {64, 1}, workers),
                          workers);
      const std::vector<double> losses(example.problem.regrets.begin(),
                                       example.problem.regrets.end());
      const auto objective = least_loss_objective(binned, losses, options, {least, kRows})();
      NEAR(objective->cost(rows), example.least_sum(rows), 1e-9);
      std::vector<Offer> offers;
      objective->offer(rows, offers);
      CHECK(offers.size() == kFeatures);
      for (const Offer& offer : offers) {
        const Bin missing = binned.bins(offer.cut.slot).missing_bin();
        double best = 0;
        for (Bin last = 0; last < missing; ++last)
          for (const Bin also : {Bin{0}, missing}) {
            const Cut cut{offer.cut.slot, last, also};
            std::vector<Row> sides[2];
            for (const Row row : rows)
              sides[cut.sends_left(binned.bin(cut.slot, row))].push_back(row);
            if (std::min(sides[0].size(), sides[1].size()) < least) continue;
            best = std::max(best, example.least_sum(rows) - example.least_sum(sides[0]) -
                                      example.least_sum(sides[1]));
          }
        NEAR(std::max(offer.gain, 0.0), best, 1e-3);
      }
    }
}

TEST("a fit keeps to its budget, and is the same on any number of threads") {
  const Example example(3);
  for (const double budget : {0.0, 0.2, 1.0}) {
    Workers one(1), three(3);
    const Selection first = fit_selection(example.problem, example.table, budget, {4}, one);
    const Selection second = fit_selection(example.problem, example.table, budget, {4}, three);
    CHECK(first.tree.parts().values == second.tree.parts().values);
    const double* shares = first.tree.parts().values.data();
    CHECK(shares[1] / 2 + shares[2] <= budget + 1e-9);
    CHECK((shares[0] < 1) == (budget > 0));
  }
}

}  // namespace
}  // namespace combitree::selection
