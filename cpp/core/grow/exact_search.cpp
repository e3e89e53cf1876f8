#include "grow/exact_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/bins.hpp"
#include "data/sorting.hpp"
#include "runtime/memory.hpp"

namespace combitree {
namespace {

size_t block_for(size_t width) { return std::clamp<size_t>(8192 / width, 8, kLeafBlock); }

// Offers a cut wherever the value changes along `numbers`, and numbers it 2 * position + `tag`.
// The running sum is kept in double precision whatever the scan's own.
template <class Real>
void offer_cuts(const Column& column, Rows numbers, const LeafSolver<Real>& solver,
                const Leaf<Real>& leaf, std::vector<double>& sum, uint64_t tag,
                Scanner<Real>& scanner, Workers& workers) {
  const size_t width = scanner.width(), block = block_for(width);
  Real* left = scanner.sums(block + 3);
  Real* statistics = left + width;
  Scratch scratch;
  double values[kLeafBlock + 1];
  for (size_t at = 0; at < numbers.size; at += block) {
    workers.check();
    const Rows rows = numbers.part(at, block), with_next = numbers.part(at, block + 1);
    column.gather(with_next.data, with_next.size, values);
    solver.statistics(leaf, rows, statistics, nullptr, scratch);
    for (size_t i = 0; i < rows.size; ++i) {
      for (size_t j = 0; j < width; ++j)
        left[j] = static_cast<Real>(sum[j] += statistics[i * width + j]);
      if (i + 1 < with_next.size ? values[i] < values[i + 1] : tag == 0)
        scanner.offer(left, 2 * (at + i) + tag);
    }
  }
}

}  // namespace

SortedRows::SortedRows(const Table& table, Rows rows, Workers& workers)
    : spare_(workers.size()), goes_left_(table.rows) {
  require_memory(4.0 * rows.size * table.columns.size(), "the exact search (max_bins=None)");
  std::vector<std::vector<Row>> orders(table.columns.size());
  workers.run(orders.size(), [&](size_t j, size_t) {
    const Column& column = table.columns[j];
    if (column.categorical || column.is_absent()) return;
    std::vector<double> values(rows.size);
    column.gather(rows.data, rows.size, values.data());
    std::vector<Row> order = ascending_order(values);
    if (std::isnan(values[order[0]]) || values[order[0]] == values[order.back()]) return;
    for (Row& position : order) position = rows[position];
    orders[j] = std::move(order);
  });
  for (size_t j = 0; j < orders.size(); ++j) {
    if (orders[j].empty()) continue;
    features_.push_back(static_cast<int32_t>(j));
    orders_.push_back(std::move(orders[j]));
  }
}

void SortedRows::divide(size_t begin, size_t end, Rows left, Workers& workers) {
  for (const Row row : left) goes_left_[row] = 1;
  workers.run(size(), [&](size_t index, size_t thread) {
    spare_[thread].resize(std::max(spare_[thread].size(), end - begin));
    partition_rows(orders_[index].data() + begin, end - begin, spare_[thread].data(),
                   [side = goes_left_.data()](Row row) { return side[row]; });
  });
  for (const Row row : left) goes_left_[row] = 0;
}

template <class Real>
std::vector<Real> total_statistics(const LeafSolver<Real>& solver, const Leaf<Real>& leaf,
                                   Rows rows, Workers& workers) {
  const size_t width = solver.shape().template width<Real>();
  const std::vector<double> sums = sum_over(
      rows, block_for(width), width, workers, [&](Rows block, double* sum, Scratch& scratch) {
        std::vector<Real> statistics(block.size * width + kLanes);
        solver.statistics(leaf, block, statistics.data(), nullptr, scratch);
        for (size_t i = 0; i < block.size; ++i)
          for (size_t j = 0; j < width; ++j) sum[j] += statistics[i * width + j];
      });
  return {sums.begin(), sums.end()};
}

template <class Real>
Threshold best_threshold(const Column& column, Rows sorted, const LeafSolver<Real>& solver,
                         const Leaf<Real>& leaf, Scanner<Real>& scanner, Workers& workers) {
  const Row* gaps = std::partition_point(sorted.begin(), sorted.end(),
                                         [&](Row row) { return !std::isnan(column[row]); });
  const Rows numbers(sorted.data, gaps - sorted.data), missing(gaps, sorted.end() - gaps);
  scanner.restart();
  std::vector<double> sum(scanner.width());
  offer_cuts(column, numbers, solver, leaf, sum, 0, scanner, workers);
  if (missing.size > 0) {
    const std::vector<Real> first = total_statistics(solver, leaf, missing, workers);
    sum.assign(first.begin(), first.end());
    offer_cuts(column, numbers, solver, leaf, sum, 1, scanner, workers);
  }
  const auto [gain, candidate] = scanner.finish();
  if (gain == 0) return {};
  const size_t last = candidate / 2;
  Threshold found{gain, -1, std::numeric_limits<double>::infinity()};
  if (last + 1 < numbers.size)
    found.value = threshold_between(column[numbers[last]], column[numbers[last + 1]]);
  if (missing.size > 0) found.missing = candidate % 2 ? Way::left : Way::right;
  return found;
}

template std::vector<float> total_statistics(const LeafSolver<float>&, const Leaf<float>&, Rows,
                                             Workers&);
template std::vector<double> total_statistics(const LeafSolver<double>&, const Leaf<double>&, Rows,
                                              Workers&);
template Threshold best_threshold(const Column&, Rows, const LeafSolver<float>&, const Leaf<float>&,
                                  Scanner<float>&, Workers&);
template Threshold best_threshold(const Column&, Rows, const LeafSolver<double>&,
                                  const Leaf<double>&, Scanner<double>&, Workers&);

}  // namespace combitree
