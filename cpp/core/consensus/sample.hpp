// The vocabulary of this folder.
//
// sample   the trees to be summed up, with features, categories and classes numbered alike.
// centre   the one tree that stands for them.
// teacher  what a searched centre imitates on rows: a sample, or any other model.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <vector>

#include "data/table.hpp"
#include "tree/renumbering.hpp"
#include "tree/strength.hpp"

namespace combitree::consensus {

using Trees = std::vector<const Tree*>;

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
  // From keep_routes, or none: where each tree sends each row of that table, (trees, rows).
  const Table* routed = nullptr;
  std::shared_ptr<const std::vector<int32_t>> routes{};
};

// `rule` of `from`, with its category sets copied into `to`. The copy refuses no category.
Rule copy_rule(Rule rule, const Tree& from, TreeParts& to);

int32_t label_of(const Tree& tree, size_t node);

}  // namespace combitree::consensus
