// Where a table's rows end up in many trees.
#pragma once

#include <functional>
#include <vector>

#include "consensus/sample.hpp"
#include "data/rows.hpp"

namespace combitree::consensus {

// Rows sorted by the node where they end.
class LeafRows {
 public:
  LeafRows() = default;
  LeafRows(const int32_t* nodes, size_t rows, size_t tree_size);

  size_t size() const { return starts_.size() - 1; }
  Rows at(size_t node) const {
    return {rows_.data() + starts_[node], starts_[node + 1] - starts_[node]};
  }
  // The pairs of rows that share a node.
  uint64_t pairs() const { return pairs_; }

 private:
  std::vector<Row> rows_, starts_;
  uint64_t pairs_ = 0;
};

inline uint64_t pairs_among(uint64_t rows) { return rows * (rows - 1) / 2; }

constexpr size_t kBatchTrees = 16;

// Routes kBatchTrees trees at a time, so that memory does not grow with the sample, and calls
// visit(first tree, trees, nodes). Tree `first + i` sends row r to nodes[i * rows + r].
void for_each_batch(const Trees& trees, const Table& table, Workers& workers,
                    const std::function<void(size_t, size_t, const int32_t*)>& visit);

// Spares the steps of a fit from routing the table again, unless that would take much memory. The
// table must outlive the sample.
void keep_routes(Sample& sample, const Table& table, Workers& workers);

}  // namespace combitree::consensus
