#include "combination/held_out.hpp"

#include <algorithm>
#include <numeric>

#include "tree/router.hpp"

namespace combitree {
namespace {

// The rows that end at each node.
std::vector<std::vector<Row>> rows_by_leaf(const Table& table, const Tree& tree, Rows rows) {
  std::vector<std::vector<Row>> found(tree.size());
  Router router(table, tree.features());
  int32_t leaves[Router::kBlock];
  for (size_t at = 0; at < rows.size; at += Router::kBlock) {
    const Rows block = rows.part(at, Router::kBlock);
    router.load(block);
    router.route(tree, leaves);
    for (size_t i = 0; i < block.size; ++i) found[leaves[i]].push_back(block[i]);
  }
  return found;
}

void score(const Probas& probas, const double* coefficients, const double* inputs, size_t count,
           double* scores) {
  for (size_t group = 0; group < probas.groups(); ++group) {
    const size_t own = probas.class_of(group);
    double* out = scores + own * count;
    std::fill_n(out, count, *coefficients++);
    for (size_t k = 0; k < probas.models(); ++k) {
      const double weight = *coefficients++, *input = inputs + (k * probas.classes + own) * count;
      for (size_t i = 0; i < count; ++i) out[i] += weight * input[i];
    }
  }
}

}  // namespace

NodeLosses node_losses(const Problem& problem, const Formula& formula, const Tree& tree, Rows rows,
                       Workers& workers) {
  const Probas& probas = problem.probas;
  const auto by_leaf = rows_by_leaf(problem.table, tree, rows);
  std::vector<int32_t> parent(tree.size(), -1);
  for (size_t i = 0; i < tree.size(); ++i)
    if (const Node& node = tree.node(i); !node.is_leaf())
      parent[node.left] = parent[node.right] = static_cast<int32_t>(i);

  NodeLosses losses{std::vector<double>(tree.size()), std::vector<double>(tree.size())};
  for (const int32_t leaf : tree.leaves()) {
    std::vector<int32_t> path;
    for (int32_t node = leaf; node >= 0; node = parent[node]) path.push_back(node);
    std::reverse(path.begin(), path.end());
    const auto add = [&](Rows block, double* sum, std::vector<double>& scratch) {
      const size_t count = block.size;
      scratch.resize((probas.columns.size() + probas.classes) * count);
      double *inputs = scratch.data(), *scores = inputs + probas.columns.size() * count;
      double at_root[kPoolBlock];
      probas.read(block, count, inputs);
      formula.prepare(probas, count, inputs);
      for (const int32_t node : path) {
        score(probas, tree.value(node), inputs, count, scores);
        formula.finish(probas, inputs, count, count, scores);
        for (size_t i = 0; i < count; ++i) {
          const double loss =
              problem.weights[block[i]] *
              formula.loss(scores + i, probas.classes, count, problem.labels[block[i]]);
          if (node == 0) at_root[i] = loss;
          sum[0] += loss;
          sum[1] += (loss - at_root[i]) * (loss - at_root[i]);
        }
        sum += 2;
      }
    };
    const auto sums = sum_over(by_leaf[leaf], kPoolBlock, 2 * path.size(), workers, add);
    for (size_t i = 0; i < path.size(); ++i) {
      losses.loss[path[i]] += sums[2 * i];
      losses.scatter[path[i]] += sums[2 * i + 1];
    }
  }
  return losses;
}

HeldOut score_models(const Problem& problem, const Formula& formula, const std::vector<Fold>& folds,
                     Workers& workers) {
  const Probas& probas = problem.probas;
  std::vector<Row> rows;
  for (const Fold& fold : folds)
    rows.insert(rows.end(), fold.held_out.begin(), fold.held_out.end());
  const auto add = [&](Rows block, double* sum, std::vector<double>& p) {
    p.resize(probas.columns.size() * block.size);
    probas.read(block, block.size, p.data());
    for (size_t k = 0; k < probas.models(); ++k)
      for (size_t i = 0; i < block.size; ++i)
        sum[k] += problem.weights[block[i]] * formula.loss(&p[k * probas.classes * block.size + i],
                                                           probas.classes, block.size,
                                                           problem.labels[block[i]]);
  };
  HeldOut held_out{problem.weights.total(rows),
                   sum_over(rows, kPoolBlock, probas.models(), workers, add)};
  for (double& loss : held_out.model_losses) loss /= held_out.weight;
  return held_out;
}

}  // namespace combitree
