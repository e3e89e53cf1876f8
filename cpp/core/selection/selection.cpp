#include "selection/selection.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "selection/budget.hpp"
#include "selection/finer_bins.hpp"
#include "selection/learner.hpp"
#include "selection/tuning.hpp"

namespace combitree::selection {
namespace {

struct Corner {
  double rate;
  Verdict verdict;
  Plan plan;
};

class Fit {
 public:
  Fit(const Problem& problem, const Table& table, const Options& options, Workers& workers)
      : problem_(problem),
        options_(options),
        workers_(workers),
        lessons_(problem, table, options, workers) {}

  const Binned& binned() const { return lessons_.binned(); }

  // The tree that is best at this rate, with a share of the usual effort.
  Corner at(double rate, double share) const {
    const Verdict verdict = validate(problem_, lessons_, rate, options_, workers_);
    Candidate tree;
    if (verdict.leaves > 1) {
      Options sized = options_;
      sized.max_leaves = verdict.leaves;
      tree =
          Learner(problem_, binned(), lessons_.lesson(rate, verdict.synthetic, {}), sized, workers_)
              .search(share * std::max(kEffort, kEffortPerRow * problem_.rows()));
    }
    send_down(tree, binned(), first_rows(problem_.rows()));
    Plan plan = plan_of(std::move(tree), problem_, rate);
    finish(plan, problem_, binned());
    return {rate, verdict, std::move(plan)};
  }

 private:
  const Problem& problem_;
  const Options& options_;
  Workers& workers_;
  Lessons lessons_;
};

// The rate at which two plans are equally good, if the dearer one is the better. Any plan that
// beats them at that rate lies between them.
std::optional<double> rate_between(const Corner& dear, const Corner& cheap) {
  const double rate = (cheap.plan.regret - dear.plan.regret) / (dear.plan.cost - cheap.plan.cost);
  if (dear.plan.cost > cheap.plan.cost && rate > dear.rate && rate < cheap.rate) return rate;
  return {};
}

// Corners by rising rate. Each step fills the gap that holds the budget, or else the widest.
std::vector<Corner> corners_of(const Fit& fit, const Problem& problem,
                               std::optional<double> budget) {
  double least_price = std::numeric_limits<double>::infinity();
  for (const double price : problem.prices)
    if (price > 0) least_price = std::min(least_price, price);
  // No regret exceeds 1, so at the second rate nothing is worth paying for.
  std::vector<Corner> corners{fit.at(0, 1)};
  corners.push_back(fit.at(2 / least_price, kPathEffortShare));
  for (size_t step = 0; step < kPathSteps + kBudgetSteps * budget.has_value(); ++step) {
    size_t gap = 0;
    double widest = 0;
    for (size_t i = 1; i < corners.size(); ++i) {
      if (!rate_between(corners[i - 1], corners[i])) continue;
      const Plan &dear = corners[i - 1].plan, &cheap = corners[i].plan;
      double area = (dear.cost - cheap.cost) * (cheap.regret - dear.regret);
      if (step >= kPathSteps && (*budget < cheap.cost || *budget >= dear.cost)) area = 0;
      if (area > widest) widest = area, gap = i;
    }
    if (gap == 0) break;
    corners.insert(corners.begin() + gap,
                   fit.at(*rate_between(corners[gap - 1], corners[gap]), kPathEffortShare));
  }
  return corners;
}

Selection selection_of(const Corner& corner, std::vector<PathPoint> path, const Problem& problem,
                       const Binned& binned) {
  const Plan& plan = corner.plan;
  TreeParts parts;
  parts.width = problem.options;
  parts.nodes.resize(plan.tree.nodes.size());
  parts.values.resize(parts.nodes.size() * parts.width);
  const std::vector<int32_t> nodes = plan.tree.subtree();
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    CandidateNode at = plan.tree.nodes[*node];
    const double count = parts.nodes[*node].count = at.end - at.begin;
    double* shares = &parts.values[*node * parts.width];
    if (at.is_leaf()) {
      shares[plan.choices[*node]] = 1;
      continue;
    }
    for (const int32_t side : {at.left, at.right})
      for (size_t k = 0; k < parts.width; ++k)
        shares[k] += parts.values[side * parts.width + k] * parts.nodes[side].count / count;
    set_rule(parts, *node, at.left, at.right, at.cut, binned, plan.tree.rows_of(at.left),
             plan.tree.rows_of(at.right));
  }
  return {Tree(std::move(parts)).cut(std::vector<bool>(nodes.size())),

          corner.verdict, std::move(path)};
}

PathPoint point_of(const Plan& plan) { return {plan.cost, plan.regret, plan.tree.leaves()}; }

std::vector<PathPoint> path_of(const std::vector<Corner>& corners) {
  std::vector<PathPoint> points, path;
  for (const Corner& corner : corners) points.push_back(point_of(corner.plan));
  std::sort(points.begin(), points.end(), [](const PathPoint& a, const PathPoint& b) {
    return std::tie(a.cost, a.regret, a.leaves) < std::tie(b.cost, b.regret, b.leaves);
  });
  for (const PathPoint& point : points)
    if (path.empty() || point.regret < path.back().regret) path.push_back(point);
  return path;
}

// The best of the corners within the budget, and of what can be made from those on each side of it.
Corner best_within(double budget, const std::vector<Corner>& corners, const Problem& problem,
                   const Binned& binned, const Options& options, Workers& workers) {
  Corner best = corners.back();
  for (size_t i = corners.size() - 1; i > 0; --i) {
    const Corner &dear = corners[i - 1], &cheap = corners[i];
    if (dear.plan.cost <= budget) {
      if (dear.plan.regret < best.plan.regret) best = dear;
    } else if (cheap.plan.cost <= budget) {
      const double rate = rate_between(dear, cheap).value_or(cheap.rate);
      for (const Corner* from : {&cheap, &dear}) {
        Plan plan = within_budget(from->plan, budget, rate, problem, binned, options, workers);
        if (plan.regret < best.plan.regret) best = {rate, from->verdict, std::move(plan)};
      }
    }
  }
  return best;
}

}  // namespace

Selection fit_selection(const Problem& problem, const Table& table, std::optional<double> budget,
                        const Options& given, Workers& workers) {
  Options options = given;
  options.max_leaves = std::clamp<size_t>(table.rows / options.min_leaf, 1, options.max_leaves);
  const Fit fit(problem, table, options, workers);
  const bool priced = *std::max_element(problem.prices.begin(), problem.prices.end()) > 0;
  std::vector<Corner> corners =
      priced ? corners_of(fit, problem, budget) : std::vector{fit.at(0, 1)};
  const double most = budget.value_or(std::numeric_limits<double>::infinity());
  Corner best = best_within(most, corners, problem, fit.binned(), options, workers);
  // Where a forest helped, the real rows are too few to place a threshold any more finely.
  std::optional<Binned> finer;
  if (!best.verdict.synthetic && best.plan.tree.leaves() > 1) {
    finer.emplace(table, finer_bins(best.plan.tree, fit.binned(), table), workers, false);
    best.plan =
        with_thresholds_moved(std::move(best.plan), most, problem, *finer, options, workers);
  }
  corners.push_back(best);
  return selection_of(best, path_of(corners), problem, finer ? *finer : fit.binned());
}

}  // namespace combitree::selection
