#include "tree/router.hpp"

#include "check.hpp"
#include "random_tree.hpp"

using namespace combitree;

TEST("small and large trees route as a plain descent does") {
  Random random(0);
  std::vector<double> cells(3 * 2501);
  for (double& cell : cells) cell = random.below(10) ? random.uniform() : std::nan("");
  Workers workers(3);
  for (const size_t leaves : {1, 2, 17, 64, 65, 400}) {
    const Tree tree(random_tree(leaves, leaves));
    std::vector<int32_t> found(2501);
    route(tree, table_of(cells.data(), 2501, 3), workers, found.data());
    for (size_t row = 0; row < found.size(); ++row) {
      int32_t at = 0;
      while (!tree.node(at).is_leaf()) {
        const Node& node = tree.node(at);
        const double cell = cells[3 * row + node.rule.feature];
        const bool left =
            std::isnan(cell) ? node.fallback == Way::left : cell <= node.rule.threshold;
        at = left ? node.left : node.right;
      }
      CHECK(found[row] == at);
    }
  }
}

TEST("what is not a tree is refused") {
  const auto with_right_child = [](int32_t child) {
    TreeParts parts = random_tree(3, 0, true);
    parts.nodes[2].right = child;
    return Tree(parts).size();
  };
  CHECK(with_right_child(4) == 5);
  THROWS("cycle", with_right_child(0));
  THROWS("out of range", with_right_child(5));
  THROWS("two parents", with_right_child(3));
}

TEST("a table without a tree's column is refused") {
  const double cell = 0;
  THROWS("X has 1", Router(table_of(&cell, 1, 1), {0, 2}));
}
