#include "tree/pruning.hpp"

#include "check.hpp"
#include "random_tree.hpp"

using namespace combitree;

namespace {

// Mostly falling toward the leaves, but not always.
std::vector<double> random_losses(const Tree& tree, uint64_t seed) {
  Random random(seed);
  std::vector<double> loss(tree.size(), 1);
  for (size_t i = tree.size(); i-- > 0;)
    if (const Node& node = tree.node(i); !node.is_leaf())
      loss[i] = loss[node.left] + loss[node.right] + random.uniform() - 0.1;
  return loss;
}

double least_cost(const Tree& tree, const std::vector<double>& loss, double alpha, size_t at) {
  const Node& node = tree.node(at);
  if (node.is_leaf()) return loss[at] + alpha;
  return std::min(loss[at] + alpha, least_cost(tree, loss, alpha, node.left) +
                                        least_cost(tree, loss, alpha, node.right));
}

}  // namespace

TEST("the pruned tree has the least cost of all subtrees") {
  const std::vector<double> alphas{0.01, 0.2, 0.4, 0.5, 0.7, 2};
  for (uint64_t seed = 0; seed < 50; ++seed) {
    const Tree tree(random_tree(1 + seed, seed));
    const auto loss = random_losses(tree, seed), collapse = collapse_alphas(tree, loss);
    const auto losses = leaf_sums(tree, collapse, loss, alphas);
    for (size_t i = 0; i < alphas.size(); ++i)
      NEAR(losses[i] + alphas[i] * prune(tree, collapse, alphas[i]).n_leaves(),
           least_cost(tree, loss, alphas[i], 0), 1e-9);
  }
}

TEST("a chain of 10,000 splits prunes from all of it to its root") {
  const Tree tree(random_tree(10001, 0, true));
  const auto collapse = collapse_alphas(tree, random_losses(tree, 0));
  const auto alphas = path_alphas(tree, collapse);
  CHECK(prune(tree, collapse, alphas.front()).n_leaves() == 10001);
  CHECK(prune(tree, collapse, alphas.back()).n_leaves() == 1);
}
