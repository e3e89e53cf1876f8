// A tree that the search is working on.
#pragma once

#include <vector>

#include "tree/cut.hpp"

namespace combitree {

struct CandidateNode {
  Cut cut;
  int32_t left = -1, right = -1;
  uint32_t depth = 1;
  Row begin = 0, end = 0;  // Its rows, in Candidate::rows.
  uint64_t key = 0;        // The same for the same rows, in any order.
  double cost = 0;         // If it were a leaf.

  bool is_leaf() const { return left < 0; }
};

// Node 0 is the root. Edits may leave other nodes unreachable.
struct Candidate {
  std::vector<CandidateNode> nodes{{}};
  std::vector<Row> rows;

  // `top` and all below it, parents first.
  std::vector<int32_t> subtree(int32_t top = 0) const;
  size_t leaves(int32_t top = 0) const { return (subtree(top).size() + 1) / 2; }
  double cost(int32_t top = 0) const;
  Rows rows_of(int32_t node) const {
    return {rows.data() + nodes[node].begin, nodes[node].end - nodes[node].begin};
  }
  // Gives the node this cut and two new leaves. Moves::settle then sends the rows down.
  void split(int32_t node, const Cut& cut);
  // Gives `node` the cuts that `from` has at and below `top`.
  void graft(int32_t node, const Candidate& from, int32_t top);
  // Drops the unreachable nodes, and numbers the rest with parents first.
  void compact();
};

// The candidate as a tree that places every row, with the weighted mean of `targets`, (rows,
// width), as values.
Tree tree_of(const Candidate& candidate, const Binned& binned, const std::vector<double>& targets,
             size_t width, Weights weights = {});

}  // namespace combitree
