// A tree that the search is working on, and the moves that improve it.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "consensus/search/objective.hpp"

namespace combitree::consensus {

struct DraftNode {
  Cut cut;
  int32_t left = -1, right = -1;
  uint32_t depth = 1;
  Row begin = 0, end = 0;  // Its rows, in Draft::rows.
  uint64_t key = 0;        // The same for the same rows, in any order.
  double cost = 0;         // If it were a leaf.

  bool is_leaf() const { return left < 0; }
};

// Node 0 is the root. Edits may leave other nodes unreachable.
struct Draft {
  std::vector<DraftNode> nodes{{}};
  std::vector<Row> rows;

  // `top` and all below it, parents first.
  std::vector<int32_t> subtree(int32_t top = 0) const;
  size_t leaves(int32_t top = 0) const { return (subtree(top).size() + 1) / 2; }
  double cost(int32_t top = 0) const;
  Rows rows_of(int32_t node) const {
    return {rows.data() + nodes[node].begin, nodes[node].end - nodes[node].begin};
  }
  // Gives the node this cut and two new leaves. Editor::settle then sends the rows down.
  void split(int32_t node, const Cut& cut);
  // Gives `node` the cuts that `from` has at and below `top`.
  void graft(int32_t node, const Draft& from, int32_t top);
  // Drops the unreachable nodes, and numbers the rest with parents first.
  void compact();
};

struct SearchLimits {
  size_t max_leaves = kUnlimited, max_depth = kUnlimited;
};

// Remembers the cost and the best cuts of every set of rows that it has met. One per thread.
class Editor {
 public:
  Editor(const Binned& binned, size_t rows, std::unique_ptr<Objective> objective,
         SearchLimits limits, Workers& workers);

  // The draft's cuts, with these rows sent down them, or else all.
  Draft start(Draft cuts, std::vector<Row> rows = {});
  // Sends the node's rows down again, and drops the cuts that leave a side empty or lie too deep.
  void settle(Draft& draft, int32_t top);

  // The best cut of each of the most promising slots, best first.
  const std::vector<Offer>& offers(const Draft& draft, int32_t node);
  // Adds up to `splits` splits below `top`, the most gainful first.
  void grow(Draft& draft, int32_t top, size_t splits);
  // Deletes splits at and below `top`, to leave the best subtree of at most `leaves`.
  void trim(Draft& draft, int32_t top, size_t leaves);
  // Moves each split at and below `top` to its best place, with its subtrees held.
  void shift(Draft& draft, int32_t top);
  // Adds, deletes and moves splits for as long as that helps, or until `until` is spent.
  void ascend(Draft& draft, double until);

  Objective& objective() { return *objective_; }
  // Less than this is rounding error.
  double tolerance() const { return tolerance_; }
  double spent() const { return spent_; }

 private:
  struct Known {
    double cost;
    bool scanned = false;
    std::vector<Offer> offers{};
  };
  size_t divide(const Cut& cut, Row* rows, size_t count);
  void add_misfits(const Draft& draft, int32_t top, Rows visitors, float sign);
  Offer best_shift(Rows rows);

  const Binned& binned_;
  std::unique_ptr<Objective> objective_;
  Objective::Effort effort_;
  SearchLimits limits_;
  Workers& workers_;
  std::unordered_map<uint64_t, Known> known_;
  std::vector<uint64_t> row_keys_;
  std::vector<Row> spare_, visitors_;
  std::vector<float> misfits_, sums_;
  double tolerance_ = 0, spent_ = 0;
};

}  // namespace combitree::consensus
