#include "selection/plan.hpp"

#include <numeric>
#include <utility>

namespace combitree::selection {

std::vector<Row> first_rows(size_t count) {
  std::vector<Row> rows(count);
  std::iota(rows.begin(), rows.end(), Row{0});
  return rows;
}

void send_down(Candidate& tree, const Binned& binned, std::vector<Row> rows) {
  std::vector<Row> spare(rows.size());
  tree.rows = std::move(rows);
  tree.nodes[0].begin = 0;
  tree.nodes[0].end = static_cast<Row>(tree.rows.size());
  for (const int32_t node : tree.subtree()) {
    const CandidateNode& at = tree.nodes[node];
    if (at.is_leaf()) continue;
    const size_t count = with_sides(at.cut, binned, [&](auto goes_left) {
      return partition_rows(tree.rows.data() + at.begin, at.end - at.begin, spare.data(),
                            goes_left);
    });
    CandidateNode &left = tree.nodes[at.left], &right = tree.nodes[at.right];
    left.depth = right.depth = at.depth + 1;
    left.begin = at.begin;
    left.end = right.begin = at.begin + static_cast<Row>(count);
    right.end = at.end;
  }
}

std::vector<double> sums_of(const Problem& problem, Rows rows) {
  std::vector<double> sums(problem.options + 1);
  for (const Row row : rows) {
    const double weight = problem.weights[row];
    const float* regrets = problem.regrets_of(row);
    for (size_t k = 0; k < problem.options; ++k) sums[k] += weight * regrets[k];
    sums.back() += weight;
  }
  return sums;
}

Plan plan_of(Candidate tree, const Problem& problem, double rate) {
  std::vector<uint32_t> choices(tree.nodes.size());
  for (const int32_t node : tree.subtree()) {
    if (!tree.nodes[node].is_leaf()) continue;
    const std::vector<double> sums = sums_of(problem, tree.rows_of(node));
    const auto rank = [&](size_t k) {
      return std::pair(sums[k] + rate * problem.prices[k] * sums.back(), problem.prices[k]);
    };
    for (uint32_t k = 1; k < problem.options; ++k)
      if (rank(k) < rank(choices[node])) choices[node] = k;
  }
  return {std::move(tree), std::move(choices)};
}

void finish(Plan& plan, const Problem& problem, const Binned& binned) {
  Candidate& tree = plan.tree;
  send_down(tree, binned, first_rows(problem.rows()));
  const std::vector<int32_t> nodes = tree.subtree();
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    const CandidateNode& at = tree.nodes[*node];
    if (at.is_leaf()) continue;
    const bool alike = tree.nodes[at.left].is_leaf() && tree.nodes[at.right].is_leaf() &&
                       plan.choices[at.left] == plan.choices[at.right];
    const bool none_left = tree.rows_of(at.left).size == 0;
    if (!alike && !none_left && tree.rows_of(at.right).size > 0) continue;
    const int32_t heir = none_left ? at.right : at.left;
    plan.choices[*node] = plan.choices[heir];
    tree.nodes[*node] = tree.nodes[heir];
  }
  std::vector<uint32_t> choices;  // compact() numbers the nodes in subtree()'s order.
  for (const int32_t node : tree.subtree()) choices.push_back(plan.choices[node]);
  plan.choices = std::move(choices);
  tree.compact();
  send_down(tree, binned, first_rows(problem.rows()));
  double weight = plan.regret = plan.cost = 0;
  for (size_t node = 0; node < tree.nodes.size(); ++node) {
    if (!tree.nodes[node].is_leaf()) continue;
    const std::vector<double> sums = sums_of(problem, tree.rows_of(static_cast<int32_t>(node)));
    plan.regret += sums[plan.choices[node]];
    plan.cost += sums.back() * problem.prices[plan.choices[node]];
    weight += sums.back();
  }
  plan.regret /= weight;
  plan.cost /= weight;
}

}  // namespace combitree::selection
