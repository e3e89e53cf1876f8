// Views of the caller's feature columns. Nothing is copied or owned.
//
// Every cell reads as a double: a number, a category's code, or NaN for a missing value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace combitree {

using Row = uint32_t;

// Evenly spaced numbers of any type.
struct Numbers {
  enum class Type : uint8_t {
    absent,  // Reads as missing.
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
  };

  Type type = Type::absent;
  const void* data = nullptr;
  ptrdiff_t stride = 0;  // In bytes.

  static Numbers of(const double* first, size_t step = 1) {
    return {Type::float64, first, static_cast<ptrdiff_t>(step * sizeof(double))};
  }
  bool is_absent() const { return type == Type::absent; }
  size_t cell_bytes() const;
  // Entries [begin, begin + count).
  void read(size_t begin, size_t count, double* out) const;
  void gather(const Row* rows, size_t count, double* out) const;
  double operator[](size_t index) const;
};

// Compressed by rows or by columns. Line i has entries [starts[i], starts[i + 1]), and zeros.
struct SparseMatrix {
  bool by_rows;
  size_t lines;
  const int64_t* starts;
  const int32_t* indices;  // Ascending within a line.
  Numbers values;

  size_t stored() const { return static_cast<size_t>(starts[lines]); }
  // Calls visit(row, column, entry), with each row's entries and each column's in order.
  template <class Visit>
  void for_each_entry(Visit visit) const {
    for (size_t line = 0; line < lines; ++line)
      for (auto entry = starts[line]; entry < starts[line + 1]; ++entry) {
        const auto index = static_cast<size_t>(indices[entry]);
        visit(by_rows ? line : index, by_rows ? index : line, static_cast<size_t>(entry));
      }
  }
};

struct Column {
  Numbers numbers;           // Absent if no split needs the column, or if it is sparse.
  bool categorical = false;  // The numbers are codes, and a negative one is missing.
  const SparseMatrix* sparse = nullptr;
  int32_t index = 0;  // Among the sparse matrix's columns.

  bool is_absent() const { return numbers.is_absent() && !sparse; }
  // Rows [begin, begin + count).
  void read(size_t begin, size_t count, double* out) const;
  void gather(const Row* rows, size_t count, double* out) const;
  double operator[](Row row) const;
};

struct Table {
  size_t rows = 0;
  std::vector<Column> columns;

  // The matrix that its columns are in, or null if they are dense.
  const SparseMatrix* sparse() const;
  // The memory that the caller's cells take.
  size_t bytes() const;
};

// A table over a row-major matrix.
Table table_of(const double* cells, size_t rows, size_t columns);

}  // namespace combitree
