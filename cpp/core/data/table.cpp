#include "data/table.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

namespace combitree {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

template <class Cell, class RowAt>
void load(const Column& column, RowAt row_at, size_t count, double* out) {
  const char* data = static_cast<const char*>(column.data);
  const ptrdiff_t stride = column.stride;
  for (size_t i = 0; i < count; ++i) {
    Cell cell;  // NumPy arrays need not be aligned.
    std::memcpy(&cell, data + static_cast<ptrdiff_t>(row_at(i)) * stride, sizeof cell);
    out[i] = std::is_integral_v<Cell> && cell < 0 ? kMissing : cell;
  }
}

template <class RowAt>
void load_dense(const Column& column, RowAt row_at, size_t count, double* out) {
  switch (column.type) {
    case Column::Type::float32:
      return load<float>(column, row_at, count, out);
    case Column::Type::float64:
      return load<double>(column, row_at, count, out);
    case Column::Type::codes:
      return load<int32_t>(column, row_at, count, out);
    default:
      std::fill_n(out, count, kMissing);
  }
}

}  // namespace

void Column::read(size_t begin, size_t count, double* out) const {
  if (type != Type::sparse)
    return load_dense(*this, [=](size_t i) { return begin + i; }, count, out);
  std::fill_n(out, count, 0.0);
  const Row* end = indices + stored;
  for (const Row* at = std::lower_bound(indices, end, begin); at != end && *at - begin < count;
       ++at)
    out[*at - begin] = static_cast<const double*>(data)[at - indices];
}

void Column::gather(const Row* rows, size_t count, double* out) const {
  if (type != Type::sparse) return load_dense(*this, [=](size_t i) { return rows[i]; }, count, out);
  for (size_t i = 0; i < count; ++i) read(rows[i], 1, out + i);
}

Table table_of(const double* cells, size_t rows, size_t columns) {
  Table table{rows, {}};
  for (size_t j = 0; j < columns; ++j)
    table.columns.push_back(
        {Column::Type::float64, cells + j, static_cast<ptrdiff_t>(columns * sizeof(double))});
  return table;
}

}  // namespace combitree
