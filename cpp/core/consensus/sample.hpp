// The vocabulary of this folder.
//
// sample   the trees to be summed up, with features, categories and classes numbered alike.
// centre   the one tree that stands for them.
// support  the share of the sample that agrees with a split of the centre (see appraisal.hpp).
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

#include "tree/tree.hpp"

namespace combitree::consensus {

using Trees = std::vector<const Tree*>;

constexpr size_t kUnlimited = std::numeric_limits<int32_t>::max();
// Shares are sums of rounded weights, so closer ones than this count as equal.
constexpr double kShareTolerance = 1e-12;
// Weights that underflow are raised to this, so that any of them can be divided by their sum.
constexpr double kLeastWeight = 1e-280;

struct Sample {
  // Throws unless there is a weight for each tree and all trees have one width.
  Sample(Trees trees, std::vector<double> weights, bool classifies);

  size_t size() const { return trees.size(); }
  size_t width() const { return trees[0]->width(); }
  // True if costs have moved any node's label off its largest share.
  bool has_own_labels() const;
  // The sample itself, or if it is larger, `most` trees spread through it by weight.
  Sample panel(size_t most) const;

  Trees trees;
  std::vector<double> weights;  // They sum to 1.
  double total = 0;             // What they summed to: the sample size, for likelihoods.
  bool classifies;
};

// Where one tree's numbering goes in the sample's.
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

// `rule` of `from`, with its category sets copied into `to`. The copy refuses no category.
Rule copy_rule(Rule rule, const Tree& from, TreeParts& to);

int32_t label_of(const Tree& tree, size_t node);

double squared_gap(const double* a, const double* b, size_t width);

// The fall in squared error that a split gave, per training row of the whole tree.
double strength_of(const Tree& tree, size_t split);
// That of all its splits.
double strength_of(const Tree& tree);

}  // namespace combitree::consensus
