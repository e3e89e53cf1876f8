// Sets of rows, and splitting them in place.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "data/table.hpp"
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

}  // namespace combitree
