// What a selection tree is fitted to.
//
// option  one of the things to choose from.
// regret  a row's loss under an option, less its least loss under any.
// unit    rows that are not independent of each other: a group, or copies. It lies in one fold.
// rate    the loss that one unit of price is worth. The search minimises regret + rate * price.
#pragma once

#include <vector>

#include "search/moves.hpp"

namespace combitree::selection {

struct Problem {
  size_t options = 0;
  std::vector<float> regrets;   // (rows, options), scaled to at most 1.
  std::vector<double> weights;  // Positive, with a mean of 1.
  std::vector<double> prices;   // For each option.
  std::vector<int32_t> folds, units;
  size_t n_folds = 1, n_units = 1;

  size_t rows() const { return weights.size(); }
  const float* regrets_of(Row row) const { return &regrets[row * options]; }
};

struct Options {
  size_t max_leaves = 16, max_depth = kUnlimited, min_leaf = 1;
  uint64_t seed = 0;
  bool sparing = false;  // Leaves must prove their worth, even with a forest.
};

}  // namespace combitree::selection
