// The Newton leaf against sums taken row by row, in double precision, from the raw probabilities.
#include <Eigen/Cholesky>

#include "check.hpp"
#include "combination/fit/booster.hpp"
#include "experts.hpp"

using namespace combitree;

namespace {

struct Oracle {
  const Experts& data;
  const Fit& fit;
  std::vector<double> coefficients;

  struct Step {
    Eigen::VectorXd change;
    double promised;  // Twice the drop in loss.
  };

  Eigen::VectorXd inputs(Row row, size_t output) const {
    const size_t models = fit.loss->models(), classes = fit.loss->width();
    const double s = fit.loss->formula().settings.at("smoothing")[0];
    Eigen::VectorXd u = Eigen::VectorXd::Ones(models + 1);
    for (size_t k = 0; k < models; ++k) {
      const double* p = &data.p[(row * models + k) * classes];
      u[k + 1] = classes == 2 ? std::log((p[1] + s) / (p[0] + s)) : std::log(p[output] + s);
    }
    return u;
  }

  double probability(Row row, size_t output) const {
    const auto odds = [&](size_t c) {
      const Eigen::VectorXd u = inputs(row, c);
      return std::exp(
          u.dot(Eigen::Map<const Eigen::VectorXd>(&coefficients[c * u.size()], u.size())));
    };
    double total = fit.loss->width() == 2;
    for (size_t c = 0; c < fit.loss->outputs(); ++c) total += odds(c);
    return odds(output) / total;
  }

  Step step(const std::vector<Row>& rows, size_t output) const {
    const Prices prices = fit.loss->prices();
    Eigen::MatrixXd curvature =
        *fit.options.shrinkage * prices.region_weight *
        Eigen::MatrixXd::Identity(fit.loss->models() + 1, fit.loss->models() + 1);
    curvature(0, 0) = *fit.options.shrinkage * prices.region_intercept;
    Eigen::VectorXd gradient = Eigen::VectorXd::Zero(curvature.rows());
    for (const Row row : rows) {
      const Eigen::VectorXd u = inputs(row, output);
      const double p = probability(row, output);
      gradient += u * ((data.labels[row] == output + (fit.loss->width() == 2)) - p);
      curvature += p * (1 - p) * u * u.transpose();
    }
    const Eigen::VectorXd change = curvature.llt().solve(gradient);
    return {change, change.dot(gradient)};
  }

  double gain(double threshold) const {
    std::vector<Row> sides[2];
    for (const Row row : fit.rows) sides[data.cells[2 * row] > threshold].push_back(row);
    double total = 0;
    for (size_t c = 0; c < fit.loss->outputs(); ++c)
      total += step(sides[0], c).promised + step(sides[1], c).promised - step(fit.rows, c).promised;
    return total;
  }
};

}  // namespace

TEST("the logit scan takes the threshold whose Newton steps promise most, at that gain") {
  for (const size_t classes : {2, 3})
    for (const size_t bins : {0, 64}) {
      Experts data(300, 3, classes);
      data.table.columns.resize(1);
      const Problem problem = data.problem(0);
      const FitOptions options = data.options(false, 2, bins);
      Workers workers(1);
      const Fit fit(problem, options, workers);
      const NewtonLeaf solver(*fit.inputs, fit.leaf_options(*options.shrinkage), fit.prior);
      const auto grown = Grower<float>(data.table, fit.binned, 1 << 24, workers)
                             .grow(solver, fit.rows, {2, 1, bins == 0});
      const Oracle oracle{
          data, fit, {grown.parts.values.begin(), grown.parts.values.begin() + grown.parts.width}};
      std::vector<double> thresholds = bins ? fit.binned.bins(0).edges : std::vector<double>{};
      for (size_t row = 0; bins == 0 && row < 300; ++row) thresholds.push_back(data.cells[2 * row]);
      double best = 0;
      for (const double threshold : thresholds) best = std::max(best, oracle.gain(threshold));
      NEAR(grown.splits[0].gain, best, 1e-3 * best);
      NEAR(oracle.gain(grown.parts.nodes[0].rule.threshold), best, 1e-3 * best);
    }
}

TEST("a round of boosting gives each leaf its rows' Newton step, and moves their scores by it") {
  const Experts data(900, 3, 2);
  const Problem problem = data.problem(1);
  const FitOptions options = data.options(false, 6, 64);
  Workers workers(2);
  const Fit fit(problem, options, workers);
  // Near even odds every row is important enough to be sampled.
  const Oracle oracle{data, fit, {0.01, 0.02, -0.01, 0.01}};
  Booster booster(fit, {0.5, *options.shrinkage}, &fit.folds[0], oracle.coefficients);
  BoostScratch scratch{{data.table, fit.binned, 1 << 24, workers}, {}};
  booster.refresh();
  const Tree tree(booster.add_tree(0, Random(0), scratch).parts);
  CHECK(tree.n_leaves() > 1);

  std::vector<int32_t> leaves(900);
  route(tree, data.table, workers, leaves.data());
  for (const int32_t leaf : tree.leaves()) {
    std::vector<Row> rows;
    for (const Row row : fit.folds[0].train)
      if (leaves[row] == leaf) rows.push_back(row);
    const Eigen::VectorXd change = oracle.step(rows, 0).change;
    for (size_t k = 0; k < 4; ++k) NEAR(tree.value(leaf)[k], 0.5 * change[k], 1e-3);
  }
  double loss = 0;
  for (const Row row : fit.folds[0].held_out) {
    Oracle after = oracle;
    add_to(after.coefficients.data(), tree.value(leaves[row]), 4);
    loss -= std::log(std::abs(1 - data.labels[row] - after.probability(row, 0)));
  }
  NEAR(total_of(booster.refresh()), loss, 1e-4 * loss);
}
