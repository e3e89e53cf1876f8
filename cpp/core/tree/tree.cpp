#include "tree/tree.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

namespace combitree {
namespace {

void require(bool holds, size_t node, const char* problem) {
  if (!holds) throw std::invalid_argument("tree node " + std::to_string(node) + " " + problem);
}

bool none_or_below(int32_t index, size_t size) {
  return index == -1 || (index >= 0 && static_cast<size_t>(index) < size);
}

bool is_way(Way way) { return way >= Way::left && way <= Way::refuse; }

bool ascending_codes(const std::vector<int32_t>& codes) {
  return (codes.empty() || codes[0] >= 0) &&
         std::adjacent_find(codes.begin(), codes.end(), std::greater_equal<>()) == codes.end();
}

}  // namespace

void TreeParts::adopt_rules(Node& node, const TreeParts& source) {
  const auto adopt_sets = [&](Rule& rule) {
    if (rule.sets < 0) return;
    sets.push_back(source.sets[rule.sets]);
    rule.sets = static_cast<int32_t>(sets.size()) - 1;
  };
  adopt_sets(node.rule);
  if (node.surrogates < 0) return;
  for (Surrogate& each : surrogates.emplace_back(source.surrogates[node.surrogates]))
    adopt_sets(each.rule);
  node.surrogates = static_cast<int32_t>(surrogates.size()) - 1;
}

Tree::Tree(TreeParts parts) : parts_(std::move(parts)) {
  if (size() == 0 || size() > static_cast<size_t>(std::numeric_limits<int32_t>::max()))
    throw std::invalid_argument("a tree needs between 1 and 2^31 - 1 nodes");
  if (parts_.values.size() % size() != 0 || parts_.values.size() / size() != width())
    throw std::invalid_argument("a tree needs one row of values for each node");

  std::vector<bool> reached(size());
  for (size_t i = 0; i < size(); ++i) {
    const Node& at = node(i);
    require(i == 0 || reached[i], i, "has no parent");
    require(at.count >= 0 && std::isfinite(at.count), i, "has a negative or non-finite count");
    const bool silent = at.label == kNoAnswer && at.is_leaf();
    require(silent || none_or_below(at.label, width()), i, "has a label out of range");
    plain_ = plain_ && !silent;
    require(std::all_of(value(i), value(i) + width(), [](double v) { return std::isfinite(v); }), i,
            "has a value that is not finite");
    if (at.left == -1 && at.right == -1) continue;
    for (const int32_t child : {at.left, at.right}) {
      require(child >= 0 && static_cast<size_t>(child) < size(), i, "has a child out of range");
      require(static_cast<size_t>(child) > i, i, "has a child that is not after it (a cycle)");
      require(!reached[child], child, "has two parents");
      reached[child] = true;
    }
    require(is_way(at.fallback), i, "has an unknown fallback");
    require(none_or_below(at.surrogates, parts_.surrogates.size()), i, "has unknown surrogates");
    check_rule(at.rule, i);
    if (at.surrogates >= 0)
      for (const Surrogate& surrogate : parts_.surrogates[at.surrogates])
        check_rule(surrogate.rule, i);
    plain_ = plain_ && at.surrogates < 0 && at.fallback <= Way::right;
  }
  std::sort(features_.begin(), features_.end());
  features_.erase(std::unique(features_.begin(), features_.end()), features_.end());
  features_.shrink_to_fit();

  leaves_.reserve(n_leaves());
  for (std::vector<int32_t> pending{0}; !pending.empty();) {
    const int32_t index = pending.back();
    pending.pop_back();
    if (node(index).is_leaf())
      leaves_.push_back(index);
    else
      pending.insert(pending.end(), {node(index).right, node(index).left});
  }
}

void Tree::check_rule(const Rule& rule, size_t node) {
  require(rule.feature >= 0, node, "has a feature out of range");
  require(none_or_below(rule.sets, parts_.sets.size()), node, "has unknown category sets");
  features_.push_back(rule.feature);
  if (rule.sets < 0) return require(!std::isnan(rule.threshold), node, "has a NaN threshold");
  const auto& [left, right, unlisted] = parts_.sets[rule.sets];
  for (const auto* codes : {&left, &right, &unlisted.stay, &unlisted.refuse})
    require(ascending_codes(*codes), node, "has category codes that are negative or out of order");
  require(is_way(unlisted.rest.value_or(Way::left)), node, "has an unknown way for categories");
  plain_ = plain_ && unlisted.empty();
  for (const int32_t code : left)
    require(!std::binary_search(right.begin(), right.end(), code), node,
            "has a category on both sides");
}

void Tree::check_features(const std::vector<int32_t>& categories) const {
  const auto check = [&](const Rule& rule, size_t index) {
    require(none_or_below(rule.feature, categories.size()), index, "has a feature out of range");
    const int32_t count = categories[rule.feature];
    if (rule.sets < 0) return require(count < 0, index, "has a threshold on categories");
    require(count >= 0, index, "has category sets on a numeric feature");
    const auto& [left, right, unlisted] = parts_.sets[rule.sets];
    for (const auto* codes : {&left, &right, &unlisted.stay, &unlisted.refuse})
      require(codes->empty() || codes->back() < count, index, "has a category out of range");
  };
  for (size_t i = 0; i < size(); ++i) {
    if (node(i).is_leaf()) continue;
    check(node(i).rule, i);
    if (node(i).surrogates < 0) continue;
    for (const Surrogate& each : parts_.surrogates[node(i).surrogates]) check(each.rule, i);
  }
}

Tree Tree::cut(const std::vector<bool>& make_leaf) const {
  TreeParts kept;
  kept.width = width();
  struct Pending {
    int32_t index, right_of;
  };
  for (std::vector<Pending> pending{{0, -1}}; !pending.empty();) {
    const auto [index, right_of] = pending.back();
    pending.pop_back();
    const auto place = static_cast<int32_t>(kept.nodes.size());
    if (right_of >= 0) kept.nodes[right_of].right = place;
    Node at = node(index);
    if (at.is_leaf() || make_leaf[index]) {
      at = {{}, -1, -1, -1, at.label, Way::refuse, at.count};
    } else {
      pending.insert(pending.end(), {{at.right, place}, {at.left, -1}});
      at.left = place + 1;
      kept.adopt_rules(at, parts_);
    }
    kept.nodes.push_back(at);
    kept.values.insert(kept.values.end(), value(index), value(index) + width());
  }
  return Tree(std::move(kept));
}

}  // namespace combitree
