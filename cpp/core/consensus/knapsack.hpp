// The best tree of each size that can be put together from a hierarchy of candidate splits.
//
// A slot is a place for one split. Slot 0 is the root, and candidate i opens slots 2i + 1 and
// 2i + 2 below it. Several candidates may compete for a slot.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/workers.hpp"
#include "tree/tree.hpp"

namespace combitree::consensus {

inline size_t slot_below(size_t candidate, size_t side) { return 2 * candidate + 1 + side; }
inline size_t owner_of(size_t slot) { return (slot - 1) / 2; }
inline size_t side_of_slot(size_t slot) { return (slot - 1) % 2; }

struct Candidate {
  size_t slot;  // Opened by an earlier candidate.
  double gain;
  int32_t id;  // The caller's name for it.
};

class Knapsack {
 public:
  Knapsack(std::vector<Candidate> candidates, size_t most_splits, Workers& workers);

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
  // The best way to spend `splits` in the candidate's slot, itself included.
  Division divide(size_t candidate, size_t splits) const;
  size_t reach(size_t candidate) const;

  std::vector<Candidate> candidates_;
  std::vector<uint32_t> sizes_;  // By slot: the most splits at and below it.
  std::vector<size_t> offsets_;  // By slot, into the next two.
  std::vector<double> gains_;    // The best gain with 0, 1, ... splits.
  std::vector<int32_t> winners_;
};

// The ids of the best tree with at most that many splits, where no two candidates share a slot.
std::vector<int32_t> best_choice(std::vector<Candidate> candidates, size_t most_splits,
                                 Workers& workers);

// The tree cut to these limits, keeping the splits that lowered its training error most.
Tree cut_to_size(const Tree& tree, size_t max_leaves, size_t max_depth, Workers& workers);

}  // namespace combitree::consensus
