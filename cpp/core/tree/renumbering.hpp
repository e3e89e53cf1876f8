// The same tree, with its features, categories and classes under other numbers.
#pragma once

#include <map>

#include "tree/tree.hpp"

namespace combitree {

// Where one tree's numbering goes in another.
struct Translation {
  std::vector<int32_t> features, classes;
  std::map<int32_t, std::vector<int32_t>> codes;  // By the tree's own feature.
  size_t width = 1;
};

// Swaps the sides of a category split, if need be, so that every row still ends where it did.
void put_first_category_left(Node& node, TreeParts& parts);

// The tree renumbered, with the first category of each split on its left.
Tree translated(const Tree& tree, const Translation& translation);

// Calls visit(rule) for the rule of every split and surrogate.
template <class Visit>
void for_each_rule(TreeParts& parts, Visit visit) {
  for (Node& node : parts.nodes)
    if (!node.is_leaf()) visit(node.rule);
  for (auto& surrogates : parts.surrogates)
    for (Surrogate& surrogate : surrogates) visit(surrogate.rule);
}

}  // namespace combitree
