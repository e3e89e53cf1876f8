#include "check.hpp"
#include "combination/leaves/error_matrix.hpp"
#include "experts.hpp"
#include "grow/grower.hpp"

using namespace combitree;

TEST("a histogram is the sum of its rows' statistics") {
  for (const size_t models : {1, 3, 4, 9}) {
    const Experts data(9000, models, 2);
    const Problem problem = data.problem(0);
    const FitOptions options = data.options(true, 2, 64);
    Workers workers(3);
    const Fit fit(problem, options, workers);
    const ErrorMatrixLeaf solver(*fit.loss, fit.seen, fit.leaf_options(0), {}, true);
    const size_t width = solver.shape().width<double>();
    const HistogramLayout layout(fit.binned, {0, 2}, width);
    std::vector<double> found(layout.size(), -1), expected(layout.size()), one(width + kLanes);
    HistogramBuilder<double>(workers).build(solver, {}, fit.rows, layout, found.data());
    Scratch scratch;
    for (const Row& row : fit.rows) {
      solver.statistics({}, {&row, 1}, one.data(), nullptr, scratch);
      for (size_t j = 0; j < 2; ++j)
        for (size_t i = 0; i < width; ++i)
          expected[layout.start(j) + fit.binned.bin(layout.slots()[j], row) * width + i] += one[i];
    }
    for (size_t i = 0; i < found.size(); ++i) NEAR(found[i], expected[i], 1e-9);
  }
}

TEST("the scan's gain is the drop in loss that the full solves give, singular or not") {
  for (const bool exact : {false, true}) {
    Experts data(300, 9, 3);
    std::copy_n(data.predictions.columns.begin(), 3,
                data.predictions.columns.begin() + 6);  // A duplicate.
    const Problem problem = data.problem(0);
    const FitOptions options = data.options(true, 15, exact ? 0 : 64);
    Workers workers(2);
    const Fit fit(problem, options, workers);
    const ErrorMatrixLeaf solver(*fit.loss, fit.seen, fit.leaf_options(0), {}, true);
    const auto grown = Grower<double>(data.table, fit.binned, 1 << 24, workers)
                           .grow(solver, fit.rows, {15, 3, exact});
    CHECK(grown.parts.nodes.size() == 29);
    for (size_t i = 0; i < 29; ++i)
      if (const Node& node = grown.parts.nodes[i]; !node.is_leaf())
        NEAR(grown.splits[i].gain,
             grown.losses[i] - grown.losses[node.left] - grown.losses[node.right], 1e-6);
  }
}

TEST("a grower takes each call's least leaf size") {
  const Experts data(600, 2, 2);
  const Problem problem = data.problem(0);
  const FitOptions options = data.options(true, 2, 64);
  Workers workers(1);
  const Fit fit(problem, options, workers);
  const ErrorMatrixLeaf solver(*fit.loss, fit.seen, fit.leaf_options(0), {}, true);
  Grower<double> grower(data.table, fit.binned, 1 << 24, workers);
  CHECK(grower.grow(solver, fit.rows, {40, 200}).parts.nodes.size() == 3);
  CHECK(grower.grow(solver, fit.rows, {40, 2}).parts.nodes.size() == 79);
}
