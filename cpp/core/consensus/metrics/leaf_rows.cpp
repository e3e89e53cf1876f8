#include "consensus/metrics/leaf_rows.hpp"

#include <numeric>

#include "consensus/tuning.hpp"
#include "runtime/memory.hpp"
#include "tree/router.hpp"

namespace combitree::consensus {
namespace {

void route_all(const Trees& trees, const Table& table, Workers& workers, int32_t* nodes) {
  for_each_block(table, features_of(trees), workers,
                 [&](const Router& router, size_t begin, size_t, size_t) {
                   for (size_t t = 0; t < trees.size(); ++t)
                     router.route(*trees[t], nodes + t * table.rows + begin);
                 });
}

}  // namespace

LeafRows::LeafRows(const int32_t* nodes, size_t rows, size_t tree_size)
    : rows_(rows), starts_(tree_size + 1) {
  for (size_t row = 0; row < rows; ++row) ++starts_[nodes[row] + 1];
  for (const Row count : starts_) pairs_ += pairs_among(count);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<Row> next = starts_;
  for (size_t row = 0; row < rows; ++row) rows_[next[nodes[row]]++] = static_cast<Row>(row);
}

void for_each_batch(const Trees& trees, const Table& table, Workers& workers,
                    const std::function<void(size_t, size_t, const int32_t*)>& visit) {
  const size_t cells = std::min(kBatchTrees, trees.size()) * table.rows;
  require_memory(4.0 * static_cast<double>(cells), "routing this many rows of X");
  std::vector<int32_t> nodes(cells);
  for (size_t first = 0; first < trees.size(); first += kBatchTrees) {
    const Trees batch(trees.data() + first,
                      trees.data() + std::min(first + kBatchTrees, trees.size()));
    route_all(batch, table, workers, nodes.data());
    visit(first, batch.size(), nodes.data());
  }
}

void keep_routes(Sample& sample, const Table& table, Workers& workers) {
  if (sample.size() * table.rows > tuning::kMostRoutes) return;
  auto routes = std::make_shared<std::vector<int32_t>>(sample.size() * table.rows);
  workers.run_ranges(sample.size(), kBatchTrees / 2, [&](size_t first, size_t last, size_t) {
    route_all({&sample.trees[first], sample.trees.data() + last}, table, workers,
              routes->data() + first * table.rows);
  });
  sample.routed = &table;
  sample.routes = std::move(routes);
}

}  // namespace combitree::consensus
