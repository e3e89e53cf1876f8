#include "consensus/sample.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace combitree::consensus {
namespace {

int32_t largest_share(const Tree& tree, size_t node) {
  const double* shares = tree.value(node);
  return static_cast<int32_t>(std::max_element(shares, shares + tree.width()) - shares);
}

Way turned(Way way) { return way == Way::left ? Way::right : way == Way::right ? Way::left : way; }

}  // namespace

Sample::Sample(Trees all, std::vector<double> given, bool is_classification)
    : trees(std::move(all)), weights(std::move(given)), classifies(is_classification) {
  if (trees.empty() || trees.size() != weights.size())
    throw std::invalid_argument("a sample needs at least one tree, and one weight for each");
  for (size_t t = 0; t < size(); ++t) {
    if (!trees[t] || trees[t]->width() != width() || width() == 0)
      throw std::invalid_argument("a sample's trees must have values of one width");
    if (!(weights[t] >= 0)) throw std::invalid_argument("tree_weight must not be negative");
    total += weights[t];
  }
  if (!(total > 0 && std::isfinite(total)))
    throw std::invalid_argument("tree_weight must have a positive, finite sum");
  for (double& weight : weights) weight /= total;
}

Sample Sample::panel(size_t most) const {
  if (size() <= most) return *this;
  Trees chosen;
  double reached = 0;
  for (size_t t = 0; t < size(); ++t) {
    reached += weights[t] * static_cast<double>(most);
    while (static_cast<double>(chosen.size()) + 0.5 < reached) chosen.push_back(trees[t]);
  }
  return {chosen, std::vector<double>(chosen.size(), 1), classifies};
}

bool Sample::has_own_labels() const {
  for (const Tree* tree : trees)
    for (size_t i = 0; i < tree->size(); ++i) {
      const int32_t label = tree->node(i).label;
      if (label >= 0 && tree->value(i)[label] < tree->value(i)[largest_share(*tree, i)])
        return true;
    }
  return false;
}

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

Rule copy_rule(Rule rule, const Tree& from, TreeParts& to) {
  if (rule.sets < 0) return rule;
  Unlisted& unlisted = to.sets.emplace_back(from.parts().sets[rule.sets]).unlisted;
  unlisted.refuse.clear();
  if (unlisted.rest == Way::refuse) unlisted.rest.reset();
  rule.sets = static_cast<int32_t>(to.sets.size()) - 1;
  return rule;
}

int32_t label_of(const Tree& tree, size_t node) {
  return tree.node(node).label >= 0 ? tree.node(node).label : largest_share(tree, node);
}

double squared_gap(const double* a, const double* b, size_t width) {
  double sum = 0;
  for (size_t c = 0; c < width; ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
  return sum;
}

double strength_of(const Tree& tree, size_t split) {
  const Node& at = tree.node(split);
  const double left = tree.node(at.left).count, right = tree.node(at.right).count;
  if (!(left > 0 && right > 0 && tree.node(0).count > 0)) return 0;
  const double strength = left / (left + right) * (right / tree.node(0).count) *
                          squared_gap(tree.value(at.left), tree.value(at.right), tree.width());
  return std::isfinite(strength) ? strength : 0;
}

double strength_of(const Tree& tree) {
  double sum = 0;
  for (size_t i = 0; i < tree.size(); ++i)
    if (!tree.node(i).is_leaf()) sum += strength_of(tree, i);
  return sum;
}

}  // namespace combitree::consensus
