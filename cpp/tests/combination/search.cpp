#include "check.hpp"
#include "combination/brier.hpp"
#include "combination/grower.hpp"
#include "combination/weights.hpp"
#include "experts.hpp"

using namespace combitree;

TEST("two independent models are weighted by their precisions") {
  const Eigen::VectorXd weights = optimal_weights(Eigen::Vector2d(1, 3).asDiagonal());
  NEAR(weights[0], 0.75, 1e-12);
  NEAR(weights[1], 0.25, 1e-12);
}

TEST("a histogram is the sum of its rows' statistics") {
  for (const size_t models : {1, 3, 4, 9}) {
    const Experts data(9000, models, 2);
    const Problem problem = data.problem();
    const std::vector<Row> rows = weighted_rows(problem);
    Workers workers(3);
    const Binned binned(data.table, rows, {}, {}, workers);
    const BrierPool pool(problem, 0, true);
    const size_t width = pool.shape().width<double>();
    HistogramLayout layout;
    for (const uint32_t slot : {0, 2}) layout.add(slot, binned.bins(slot).size() * width);
    std::vector<double> found(layout.size(), -1), expected(layout.size()), one(width + kLanes),
        scratch;
    HistogramBuilder<double>(binned, workers).build(pool, {}, rows, layout, found.data());
    for (const Row& row : rows) {
      pool.statistics({}, {&row, 1}, one.data(), nullptr, scratch);
      for (size_t j = 0; j < 2; ++j)
        for (size_t i = 0; i < width; ++i)
          expected[layout.starts[j] + binned.row(row)[layout.slots[j]] * width + i] += one[i];
    }
    for (size_t i = 0; i < found.size(); ++i) NEAR(found[i], expected[i], 1e-9);
  }
}

TEST("the scan's gain is the drop in loss that the full solves give, singular or not") {
  for (const bool exact : {false, true}) {
    Experts data(300, 9, 3);
    std::copy_n(data.probas.columns.begin(), 3, data.probas.columns.begin() + 6);  // A duplicate.
    const Problem problem = data.problem();
    const std::vector<Row> rows = weighted_rows(problem);
    Workers workers(2);
    const Binned binned(data.table, rows, {}, {64, 1, exact}, workers);
    const Grown grown = Grower<double>(problem, binned, workers)
                            .grow(BrierPool(problem, 0, true), rows, {15, 3, exact, 1, 0, {}});
    CHECK(grown.parts.nodes.size() == 29);
    for (size_t i = 0; i < 29; ++i)
      if (const Node& node = grown.parts.nodes[i]; !node.is_leaf())
        NEAR(grown.splits[i].gain,
             grown.losses[i] - grown.losses[node.left] - grown.losses[node.right], 1e-6);
  }
}
