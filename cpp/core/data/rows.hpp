// Sets of rows: sampling them, splitting them in place, and summing over them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "data/table.hpp"
#include "runtime/aligned.hpp"
#include "runtime/random.hpp"
#include "runtime/workers.hpp"

namespace combitree {

// A view of row numbers.
struct Rows {
  const Row* data = nullptr;
  size_t size = 0;

  Rows() = default;
  Rows(const Row* first, size_t count) : data(first), size(count) {}
  Rows(const std::vector<Row>& rows) : data(rows.data()), size(rows.size()) {}

  const Row* begin() const { return data; }
  const Row* end() const { return data + size; }
  Row operator[](size_t i) const { return data[i]; }
  // At most `count` rows from position `first`.
  Rows part(size_t first, size_t count) const {
    return {data + first, std::min(count, size - first)};
  }
};

// Sample weights; all one if there are none.
struct Weights {
  const double* data = nullptr;

  double operator[](size_t row) const { return data ? data[row] : 1.0; }
  double total(Rows rows) const {
    if (!data) return static_cast<double>(rows.size);
    double sum = 0;
    for (const Row row : rows) sum += data[row];
    return sum;
  }
};

// One position below `rows` from each of `count` equal stretches, at random so that no period can
// hide.
inline std::vector<Row> spread_through(size_t rows, size_t count, uint64_t seed) {
  std::vector<Row> chosen(count);
  Random random(seed);
  for (size_t i = 0; i < count; ++i) {
    const size_t begin = i * rows / count, end = (i + 1) * rows / count;
    chosen[i] = static_cast<Row>(begin + random.below(end - begin));
  }
  return chosen;
}

// All the rows, or `most` spread through them.
inline std::vector<Row> sample_of(Rows rows, size_t most) {
  std::vector<Row> sample = spread_through(rows.size, std::min(rows.size, most), 0);
  for (Row& position : sample) position = rows[position];
  return sample;
}

// Moves the rows for which goes_left(row) to the front, keeping both sides in order, and returns
// how many they are. `spare` has room for `count` rows.
template <class GoesLeft>
size_t partition_rows(Row* rows, size_t count, Row* spare, GoesLeft goes_left) {
  size_t left = 0;
  for (size_t i = 0; i < count; ++i) {
    const Row row = rows[i];
    spare[i - left] = rows[left] = row;  // Writing both saves a branch that cannot be predicted.
    left += goes_left(row);
  }
  std::copy_n(spare, count - left, rows + left);
  return left;
}

// The same, in parallel.
template <class GoesLeft>
size_t partition_rows(Row* rows, size_t count, Row* spare, GoesLeft goes_left, Workers& workers) {
  constexpr size_t kStep = 8192;
  if (count <= 2 * kStep || workers.size() == 1)
    return partition_rows(rows, count, spare, goes_left);
  std::vector<size_t> before(Workers::ranges(count, kStep) + 1);
  workers.run_ranges(count, kStep, [&](size_t begin, size_t end, size_t) {
    before[begin / kStep + 1] = partition_rows(rows + begin, end - begin, spare + begin, goes_left);
    std::copy(rows + begin, rows + end, spare + begin);
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  workers.run_ranges(count, kStep, [&](size_t begin, size_t end, size_t) {
    const size_t earlier = before[begin / kStep], left = before[begin / kStep + 1] - earlier;
    std::copy_n(spare + begin, left, rows + earlier);
    std::copy(spare + begin + left, spare + end, rows + before.back() + begin - earlier);
  });
  return before.back();
}

// One thread's working space.
struct Scratch {
  std::vector<double> doubles;
  Aligned<float> floats;
};

// Adds up `width` numbers over the rows: add(block, sums, scratch) takes at most `block` at a time.
// The order of the additions depends only on the sizes.
template <class Add>
std::vector<double> sum_over(Rows rows, size_t block, size_t width, Workers& workers, Add add) {
  const size_t worth_a_task = std::clamp<size_t>(32768 / width, 4 * block, 4096);
  const size_t tasks = std::clamp<size_t>(rows.size / worth_a_task, 1, 32);
  std::vector<std::vector<double>> parts(tasks);
  std::vector<Scratch> scratch(workers.size());
  workers.run(tasks, [&](size_t task, size_t thread) {
    parts[task].resize(width + 16);  // The extra keeps other threads' sums off these cache lines.
    const size_t begin = task * rows.size / tasks;
    const Rows share = rows.part(begin, (task + 1) * rows.size / tasks - begin);
    for (size_t at = 0; at < share.size; at += block) {
      if (at / block % 64 == 63) workers.check();
      add(share.part(at, block), parts[task].data(), scratch[thread]);
    }
  });
  for (size_t task = 1; task < tasks; ++task)
    for (size_t i = 0; i < width; ++i) parts[0][i] += parts[task][i];
  parts[0].resize(width);
  return std::move(parts[0]);
}

}  // namespace combitree
