#include "tree/renumbering.hpp"

#include <algorithm>
#include <utility>

namespace combitree {
namespace {

Way turned(Way way) { return way == Way::left ? Way::right : way == Way::right ? Way::left : way; }

}  // namespace

void put_first_category_left(Node& node, TreeParts& parts) {
  auto& [left, right, unlisted] = parts.sets[node.rule.sets];
  if (right.empty() || (!left.empty() && left[0] < right[0])) return;
  std::swap(left, right);
  std::swap(node.left, node.right);
  node.fallback = turned(node.fallback);
  if (unlisted.rest) unlisted.rest = turned(*unlisted.rest);
  if (node.surrogates >= 0)
    for (Surrogate& surrogate : parts.surrogates[node.surrogates])
      surrogate.reversed = !surrogate.reversed;
}

Tree translated(const Tree& tree, const Translation& translation) {
  // Cutting nothing leaves each rule with category sets of its own.
  TreeParts parts = tree.cut(std::vector<bool>(tree.size())).parts();
  for_each_rule(parts, [&](Rule& rule) {
    if (rule.sets >= 0) {
      auto& [left, right, unlisted] = parts.sets[rule.sets];
      for (auto* side : {&left, &right, &unlisted.stay, &unlisted.refuse}) {
        for (int32_t& code : *side) code = translation.codes.at(rule.feature).at(code);
        std::sort(side->begin(), side->end());
      }
    }
    rule.feature = translation.features.at(rule.feature);
  });
  std::vector<double> values(tree.size() * translation.width);
  for (size_t i = 0; i < tree.size(); ++i) {
    Node& node = parts.nodes[i];
    if (!node.is_leaf() && node.rule.sets >= 0) put_first_category_left(node, parts);
    if (node.label >= 0) node.label = translation.classes.at(node.label);
    for (size_t c = 0; c < tree.width(); ++c)
      values.at(i * translation.width + translation.classes.at(c)) =
          parts.values[i * tree.width() + c];
  }
  parts.values = std::move(values);
  parts.width = translation.width;
  return Tree(std::move(parts));
}

}  // namespace combitree
