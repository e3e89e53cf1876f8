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

TEST("category sets route alike in a block and one row at a time") {
  std::vector<double> cells{std::nan(""), -1, 0.5, 1e300};
  for (int code = 0; code < 300; ++code) cells.push_back(code);
  for (const Way fallback : {Way::left, Way::right}) {
    TreeParts parts = random_tree(2, 0);
    parts.nodes[0].rule = {0, 0, 0};
    parts.nodes[0].fallback = fallback;
    parts.sets = {{{0, 5, 63, 64, 200}, {1, 64 + 1, 66, 299}}};
    const Tree tree(parts);
    Workers workers;
    std::vector<int32_t> together(cells.size()), singly(cells.size());
    route(tree, table_of(cells.data(), cells.size(), 1), workers, together.data());
    for (size_t i = 0; i < cells.size(); ++i)
      route(tree, table_of(&cells[i], 1, 1), workers, &singly[i]);
    CHECK(together == singly && together[4 + 64] == 1 && together[4 + 65] == 2);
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
