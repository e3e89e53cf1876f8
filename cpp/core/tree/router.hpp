// The one router: sends rows of a table down trees, a block of rows at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "data/rows.hpp"
#include "data/table.hpp"
#include "runtime/workers.hpp"
#include "tree/tree.hpp"

namespace combitree {

// Holds one block of cells, so that many trees share the cost of reading it. One per thread.
class Router {
 public:
  static constexpr size_t kBlock = 256;

  // `features` are all those that the routed trees read. Throws if the table lacks one.
  Router(const Table& table, const std::vector<int32_t>& features);

  // Reads rows [begin, end), at most kBlock of them.
  void load(size_t begin, size_t end);
  void load(Rows rows);

  // Writes the node where each loaded row ends: a leaf, or a split that cannot place it.
  void route(const Tree& tree, int32_t* nodes) const;

  // After `route`, turns the node of each row that is refused into ~node, which is negative.
  void mark_refused(const Tree& tree, int32_t* nodes) const;

 private:
  const double* cells(int32_t feature) const { return cells_.data() + offset_[feature]; }
  Way decide(const Tree& tree, const Node& node, size_t row) const;
  void walk(const Tree& tree, int32_t* nodes) const;
  void sweep(const Tree& tree, int32_t* nodes) const;

  const Table* table_;
  std::vector<int32_t> features_;
  std::vector<size_t> offset_;
  std::vector<double> cells_;
  size_t count_ = 0;
};

// Calls work(router, begin, end, thread) for every block of the table, loaded into `router`.
template <class Work>
void for_each_block(const Table& table, const std::vector<int32_t>& features, Workers& workers,
                    Work&& work) {
  constexpr size_t kStep = 4 * Router::kBlock;
  const size_t threads = table.rows <= kStep ? 1 : workers.size();
  std::vector<Router> routers(threads, Router(table, features));
  workers.run_ranges(table.rows, kStep, [&](size_t first, size_t last, size_t thread) {
    for (size_t begin = first; begin < last; begin += Router::kBlock) {
      const size_t end = std::min(last, begin + Router::kBlock);
      routers[thread].load(begin, end);
      work(routers[thread], begin, end, thread);
    }
  });
}

// The features that any of the trees reads, ascending.
std::vector<int32_t> features_of(const std::vector<const Tree*>& trees);

// Writes the node where each row of the table ends.
void route(const Tree& tree, const Table& table, Workers& workers, int32_t* nodes,
           bool mark_refused = false);

}  // namespace combitree
