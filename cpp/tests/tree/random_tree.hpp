#pragma once

#include "runtime/random.hpp"
#include "tree/tree.hpp"

// Splits random leaves (or always the last, for a chain) on three features in [0, 1).
inline combitree::TreeParts random_tree(size_t leaves, uint64_t seed, bool chain = false) {
  using namespace combitree;
  Random random(seed);
  TreeParts parts;
  parts.nodes.emplace_back();
  while (parts.nodes.size() < 2 * leaves - 1) {
    const auto size = static_cast<int32_t>(parts.nodes.size());
    Node& node = parts.nodes[chain ? size - 1 : random.below(size)];
    if (!node.is_leaf()) continue;
    node.rule = {static_cast<int32_t>(random.below(3)), -1, random.uniform()};
    node.fallback = random.below(2) ? Way::left : Way::right;
    node.left = size;
    node.right = size + 1;
    parts.nodes.resize(size + 2);
  }
  return parts;
}
