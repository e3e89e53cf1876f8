// The best tree of each size that can be put together from a hierarchy of candidate splits.
//
// An opening is a place for one split. Opening 0 is the root, and candidate i opens openings 2i + 1
// and 2i + 2 below it. Several candidates may compete for an opening.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/workers.hpp"
#include "tree/tree.hpp"

namespace combitree {

inline size_t opening_below(size_t candidate, size_t side) { return 2 * candidate + 1 + side; }
inline size_t owner_of(size_t opening) { return (opening - 1) / 2; }
inline size_t side_of_opening(size_t opening) { return (opening - 1) % 2; }

struct PossibleSplit {
  size_t opening;  // Opened by an earlier candidate.
  double gain;
  int32_t id;  // The caller's name for it.
};

class Knapsack {
 public:
  Knapsack(std::vector<PossibleSplit> candidates, size_t most_splits, Workers& workers);

  // The most splits that any tree has.
  size_t largest() const { return sizes_[0]; }
  // The number of splits with the most gain; the smallest, among equals.
  size_t best_size() const;
  // The ids of the best tree with exactly that many splits, in the candidates' order.
  std::vector<int32_t> chosen(size_t splits) const;

 private:
  struct Division {
    double gain;
    size_t left;
  };
  // The best way to spend `splits` in the candidate's opening, itself included.
  Division divide(size_t candidate, size_t splits) const;
  size_t reach(size_t candidate) const;

  std::vector<PossibleSplit> candidates_;
  std::vector<uint32_t> sizes_;  // By opening: the most splits at and below it.
  std::vector<size_t> offsets_;  // By opening, into the next two.
  std::vector<double> gains_;    // The best gain with 0, 1, ... splits.
  std::vector<int32_t> winners_;
};

// The ids of the best tree with at most that many splits, where no two candidates share an opening.
std::vector<int32_t> best_choice(std::vector<PossibleSplit> candidates, size_t most_splits,
                                 Workers& workers);

// The tree cut to these limits, keeping the splits that lowered its training error most.
Tree cut_to_size(const Tree& tree, size_t max_leaves, size_t max_depth, Workers& workers);

}  // namespace combitree
