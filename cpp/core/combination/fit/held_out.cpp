#include "combination/fit/held_out.hpp"

namespace combitree {
namespace {

using Path = std::vector<int32_t>;

// add(block, path, sums, scratch) adds `width` sums for each node on the path of the block's leaf.
template <class Add>
std::vector<double> along_paths(const Fit& fit, const Tree& tree, Rows rows, size_t width,
                                Add add) {
  std::vector<std::vector<Row>> by_leaf(tree.size());
  Router router(fit.problem.table, tree.features());
  int32_t leaves[Router::kBlock];
  for (size_t at = 0; at < rows.size; at += Router::kBlock) {
    const Rows block = rows.part(at, Router::kBlock);
    router.load(block);
    router.route(tree, leaves);
    for (size_t i = 0; i < block.size; ++i) by_leaf[leaves[i]].push_back(block[i]);
  }
  std::vector<int32_t> parents(tree.size(), -1);
  for (size_t i = 0; i < tree.size(); ++i)
    if (const Node& node = tree.node(i); !node.is_leaf())
      parents[node.left] = parents[node.right] = static_cast<int32_t>(i);

  std::vector<Path> paths(tree.n_leaves());
  std::vector<std::vector<double>> parts(paths.size());
  fit.workers.run(paths.size(), [&](size_t i, size_t) {
    for (int32_t node = tree.leaves()[i]; node >= 0; node = parents[node]) paths[i].push_back(node);
    parts[i] = sum_over(
        by_leaf[paths[i][0]], kLeafBlock, width * paths[i].size(), fit.workers,
        [&](Rows block, double* sums, Scratch& scratch) { add(block, paths[i], sums, scratch); });
  });
  std::vector<double> sums(tree.size() * width);
  for (size_t i = 0; i < paths.size(); ++i)
    for (size_t step = 0; step < paths[i].size(); ++step)
      add_to(&sums[paths[i][step] * width], &parts[i][step * width], width);
  return sums;
}

}  // namespace

std::vector<double> node_objectives(const Fit& fit, const Tree& tree, Rows rows) {
  return along_paths(fit, tree, rows, kBlocks,
                     [&](Rows some, const Path& path, double* sums, Scratch& scratch) {
                       Block block(*fit.inputs, some, true, scratch);
                       for (size_t step = 0; step < path.size(); ++step) {
                         block.evaluate(*fit.inputs, tree.value(path[step]));
                         fit.add_by_block(block, sums + step * kBlocks);
                       }
                     });
}

std::vector<double> node_losses(const Fit& fit, const Tree& tree, Rows rows) {
  const Loss& loss = *fit.loss;
  return along_paths(
      fit, tree, rows, 1, [&](Rows some, const Path& path, double* sums, Scratch& scratch) {
        Reading reading(loss.formula(), some, scratch.doubles);
        loss.load(fit.seen.predictions, reading);
        loss.transform(reading);
        double y[kLeafBlock], losses[kLeafBlock];
        fit.seen.target.values.gather(some.data, some.size, y);
        for (const int32_t node : path) {
          for (size_t output = 0; output < loss.outputs(); ++output)
            reading.score(output, loss.terms(), tree.value(node) + output * (loss.terms() + 1), 0);
          loss.finish(reading);
          loss.report(reading.answers, y, some.size, losses);
          for (size_t i = 0; i < some.size; ++i)
            *sums += fit.seen.target.weights[some[i]] * losses[i];
          ++sums;
        }
      });
}

}  // namespace combitree
