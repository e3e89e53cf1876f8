#include "data/table.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace combitree {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// Returns work(a number of that type), which is a double if it is absent.
template <class Work>
auto with_type(Numbers::Type type, Work work) {
  switch (type) {
      // clang-format off
    case Numbers::Type::float32: return work(float{});
    case Numbers::Type::int8: return work(int8_t{});
    case Numbers::Type::int16: return work(int16_t{});
    case Numbers::Type::int32: return work(int32_t{});
    case Numbers::Type::int64: return work(int64_t{});
    case Numbers::Type::uint8: return work(uint8_t{});
    case Numbers::Type::uint16: return work(uint16_t{});
    case Numbers::Type::uint32: return work(uint32_t{});
    case Numbers::Type::uint64: return work(uint64_t{});
    default: return work(double{});
      // clang-format on
  }
}

template <class IndexAt>
void load(const Numbers& numbers, IndexAt index_at, size_t count, double* out) {
  if (numbers.is_absent()) return std::fill(out, out + count, kMissing);
  with_type(numbers.type, [=, data = static_cast<const char*>(numbers.data),
                           stride = numbers.stride](auto cell) {
    for (size_t i = 0; i < count; ++i) {
      // NumPy arrays need not be aligned.
      std::memcpy(&cell, data + static_cast<ptrdiff_t>(index_at(i)) * stride, sizeof cell);
      out[i] = static_cast<double>(cell);
    }
  });
}

// The first entry of the line whose index is at least `index`.
int64_t first_entry(const SparseMatrix& matrix, size_t line, size_t index) {
  const int32_t* all = matrix.indices;
  return std::lower_bound(all + matrix.starts[line], all + matrix.starts[line + 1],
                          static_cast<int32_t>(index)) -
         all;
}

double sparse_cell(const SparseMatrix& matrix, size_t row, size_t column) {
  const size_t line = matrix.by_rows ? row : column, index = matrix.by_rows ? column : row;
  const int64_t entry = first_entry(matrix, line, index);
  const bool stored =
      entry < matrix.starts[line + 1] && static_cast<size_t>(matrix.indices[entry]) == index;
  return stored ? matrix.values[entry] : 0;
}

void mark_missing_codes(double* cells, size_t count) {
  for (size_t i = 0; i < count; ++i) cells[i] = cells[i] < 0 ? kMissing : cells[i];
}

}  // namespace

size_t Numbers::cell_bytes() const {
  return is_absent() ? 0 : with_type(type, [](auto cell) { return sizeof cell; });
}

void Numbers::read(size_t begin, size_t count, double* out) const {
  load(*this, [=](size_t i) { return begin + i; }, count, out);
}

void Numbers::gather(const Row* rows, size_t count, double* out) const {
  load(*this, [=](size_t i) { return rows[i]; }, count, out);
}

double Numbers::operator[](size_t index) const {
  double cell;
  read(index, 1, &cell);
  return cell;
}

void Column::read(size_t begin, size_t count, double* out) const {
  if (!sparse) {
    numbers.read(begin, count, out);
    if (categorical) mark_missing_codes(out, count);
  } else if (sparse->by_rows) {
    for (size_t i = 0; i < count; ++i) out[i] = sparse_cell(*sparse, begin + i, index);
  } else {
    std::fill_n(out, count, 0.0);
    for (int64_t entry = first_entry(*sparse, index, begin);
         entry < sparse->starts[index + 1] && sparse->indices[entry] - begin < count; ++entry)
      out[sparse->indices[entry] - begin] = sparse->values[entry];
  }
}

void Column::gather(const Row* rows, size_t count, double* out) const {
  if (!sparse) numbers.gather(rows, count, out);
  for (size_t i = 0; sparse && i < count; ++i) out[i] = sparse_cell(*sparse, rows[i], index);
  if (categorical) mark_missing_codes(out, count);
}

double Column::operator[](Row row) const {
  double cell;
  gather(&row, 1, &cell);
  return cell;
}

const SparseMatrix* Table::sparse() const {
  for (const Column& column : columns)
    if (column.sparse) return column.sparse;
  return nullptr;
}

size_t Table::bytes() const {
  if (const SparseMatrix* matrix = sparse())
    return matrix->stored() * (sizeof(int32_t) + matrix->values.cell_bytes());
  size_t total = 0;
  for (const Column& column : columns) total += rows * column.numbers.cell_bytes();
  return total;
}

Table table_of(const double* cells, size_t rows, size_t columns) {
  Table table{rows, {}};
  for (size_t j = 0; j < columns; ++j) table.columns.push_back({Numbers::of(cells + j, columns)});
  return table;
}

}  // namespace combitree
