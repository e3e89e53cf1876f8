#include "selection/budget.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>

#include "selection/tuning.hpp"

namespace combitree::selection {
namespace {

constexpr size_t kFrontier = 2048;
constexpr double kRounding = 1e-12;

bool is_within(double cost, double budget) { return cost <= budget * (1 + kRounding); }

// A multiple-choice knapsack, leaf by leaf. It keeps the choices that no cheaper ones beat, and is
// exact while those are at most kFrontier.
void choose_options(Plan& plan, double budget, const Problem& problem) {
  struct Point {
    double cost, regret;
    uint32_t earlier, option;
  };
  const auto rows = static_cast<double>(problem.rows());
  std::vector<std::vector<Point>> frontiers{{{0, 0, 0, 0}}};
  std::vector<int32_t> leaves;
  for (const int32_t node : plan.tree.subtree()) {
    if (!plan.tree.nodes[node].is_leaf()) continue;
    leaves.push_back(node);
    const std::vector<double> sums = sums_of(problem, plan.tree.rows_of(node));
    std::vector<Point> points, kept;
    for (uint32_t k = 0; k < problem.options; ++k)
      for (uint32_t i = 0; i < frontiers.back().size(); ++i) {
        const Point& from = frontiers.back()[i];
        const double cost = from.cost + sums.back() * problem.prices[k] / rows;
        if (is_within(cost, budget)) points.push_back({cost, from.regret + sums[k], i, k});
      }
    std::stable_sort(points.begin(), points.end(), [](const Point& a, const Point& b) {
      return std::tie(a.cost, a.regret) < std::tie(b.cost, b.regret);
    });
    for (const Point& point : points)
      if (kept.empty() || point.regret < kept.back().regret) kept.push_back(point);
    if (const size_t count = kept.size(); count > kFrontier) {
      for (size_t i = 0; i < kFrontier; ++i) kept[i] = kept[i * (count - 1) / (kFrontier - 1)];
      kept.resize(kFrontier);
    }
    frontiers.push_back(std::move(kept));
  }
  size_t at = frontiers.back().size() - 1;
  for (size_t i = leaves.size(); i > 0; --i) {
    plan.choices[leaves[i - 1]] = frontiers[i][at].option;
    at = frontiers[i][at].earlier;
  }
}

// What changes if some rows go left and not right.
struct Shift {
  double regret = 0, cost = 0, rows = 0;

  void add(const Shift& other) { regret += other.regret, cost += other.cost, rows += other.rows; }
};

struct Scanner {
  const std::vector<Shift>& bins;
  double rate, slack, rows, min_leaf;

  double weight(Bin bin) const { return bins[bin].rows; }
  std::vector<double> sums(const Bin* order, size_t count) const {
    std::vector<double> found(count);
    for (size_t i = 0; i < count; ++i)
      found[i] = bins[order[i]].regret + rate * bins[order[i]].cost;
    return found;
  }
  BestPrefix best(const Bin* order, size_t first, size_t count) const {
    BestPrefix found;
    Shift sum;
    for (size_t i = 0; i + 1 < count; ++i) {
      sum.add(bins[order[i]]);
      const bool fits = sum.cost <= slack && std::min(sum.rows, rows - sum.rows) >= min_leaf;
      if (fits && i >= first && -sum.regret > found.gain) found = {-sum.regret, i};
    }
    return found;
  }
};

class Editor {
 public:
  Editor(double budget, double rate, const Problem& problem, const Binned& binned,
         const Options& options, Workers& workers)
      : budget_(budget),
        rate_(rate),
        leaf_worth_(rate > 0 ? kLeafWorth * rate * budget : 0),
        problem_(problem),
        binned_(binned),
        options_(options),
        workers_(workers) {}

  // Keeps the plan if it is within the budget and the best so far.
  void consider(Plan plan) {
    finish(plan, problem_, binned_);
    const auto is_small = [&](const CandidateNode& at) {
      return at.end - at.begin < options_.min_leaf;
    };
    if (std::any_of(plan.tree.nodes.begin() + 1, plan.tree.nodes.end(), is_small)) return;
    if (is_within(plan.cost, budget_) && (!best || charge(plan) < charge(*best) * (1 - kRounding)))
      best = std::move(plan);
  }

  // Considers each cut's best place, and each leaf's best cut with another option on one side.
  void edit(const Plan& plan, bool may_split) {
    for (const int32_t node : plan.tree.subtree()) {
      const CandidateNode& at = plan.tree.nodes[node];
      if (!at.is_leaf()) {
        recut(plan, plan, node, at.cut.slot, at.cut.slot + 1);
      } else if (may_split && at.depth <= options_.max_depth) {
        for (uint32_t k = 0; k < problem_.options; ++k)
          for (const bool on_left : {true, false}) {
            const uint32_t own = plan.choices[node];
            if (problem_.prices[k] == problem_.prices[own]) continue;
            Plan split{{plan.tree.nodes, {}}, plan.choices};
            split.tree.split(node, {});
            split.choices.insert(split.choices.end(), {on_left ? k : own, on_left ? own : k});
            recut(plan, split, node, 0, binned_.slots());
          }
      }
    }
  }

  void move_thresholds() {
    for (int32_t node = 0; static_cast<size_t>(node) < best->tree.nodes.size(); ++node) {
      const CandidateNode at = best->tree.nodes[node];
      if (!at.is_leaf() && !at.cut.categories)
        recut(*best, *best, node, at.cut.slot, at.cut.slot + 1);
    }
  }

  std::optional<Plan> best;

 private:
  double charge(const Plan& plan) const {
    return plan.regret + leaf_worth_ * static_cast<double>(plan.tree.leaves());
  }

  uint32_t choice(const Plan& plan, int32_t node, Row row) const {
    for (const CandidateNode* at; !(at = &plan.tree.nodes[node])->is_leaf();)
      node = at->cut.sends_left(binned_.bin(at->cut.slot, row)) ? at->left : at->right;
    return plan.choices[node];
  }

  // Gives `node` its best cut among the slots [first, last), with the subtrees of `shape` below.
  void recut(const Plan& plan, const Plan& shape, int32_t node, size_t first, size_t last) {
    workers_.check();
    const Rows rows = plan.tree.rows_of(node);
    const auto shift = [&](Row row, uint32_t from, uint32_t to) {
      const double share = problem_.weights[row] / static_cast<double>(problem_.rows());
      const float* regrets = problem_.regrets_of(row);
      return Shift{share * (double{regrets[to]} - regrets[from]),
                   share * (problem_.prices[to] - problem_.prices[from]), 1};
    };
    Shift all_right{plan.regret, plan.cost};
    std::vector<Shift> shifts, bins;
    for (const Row row : rows) {
      const uint32_t right = choice(shape, shape.tree.nodes[node].right, row);
      all_right.add(shift(row, choice(plan, node, row), right));
      shifts.push_back(shift(row, right, choice(shape, shape.tree.nodes[node].left, row)));
    }
    const Scanner scanner{bins, rate_, budget_ * (1 + kRounding / 2) - all_right.cost,
                          static_cast<double>(rows.size), static_cast<double>(options_.min_leaf)};
    Offer offer;
    for (size_t slot = first; slot < last; ++slot) {
      bins.assign(binned_.bins(slot).size(), {});
      binned_.with_bins(slot, [&](auto bin_of) {
        for (size_t i = 0; i < rows.size; ++i) bins[bin_of(rows[i])].add(shifts[i]);
      });
      if (Offer found = best_cut(binned_, slot, scanner, order_); found.gain > offer.gain)
        offer = std::move(found);
    }
    if (!(all_right.regret - offer.gain < charge(*best))) return;
    Plan edited = shape;
    edited.tree.nodes[node].cut = offer.cut;
    consider(std::move(edited));
  }

  double budget_, rate_, leaf_worth_;
  const Problem& problem_;
  const Binned& binned_;
  const Options& options_;
  Workers& workers_;
  std::vector<Bin> order_;
};

}  // namespace

Plan within_budget(const Plan& plan, double budget, double rate, const Problem& problem,
                   const Binned& binned, const Options& options, Workers& workers) {
  Editor editor(budget, rate, problem, binned, options, workers);
  Plan from = plan;
  for (size_t round = 0; round < kEdits; ++round) {
    Plan chosen = from;
    choose_options(chosen, budget, problem);
    editor.consider(std::move(chosen));
    // A split is for spending what is left or saving what is over, so one is enough.
    editor.edit(from, from.tree.leaves() < std::min(options.max_leaves, plan.tree.leaves() + 1));
    from = *editor.best;
  }
  choose_options(from, budget, problem);
  editor.consider(std::move(from));
  return std::move(*editor.best);
}

Plan with_thresholds_moved(Plan plan, double budget, const Problem& problem, const Binned& binned,
                           const Options& options, Workers& workers) {
  Editor editor(budget, 0, problem, binned, options, workers);
  editor.best = std::move(plan);
  editor.move_thresholds();
  return std::move(*editor.best);
}

}  // namespace combitree::selection
