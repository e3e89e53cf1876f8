// Views of the caller's feature columns. Nothing is copied or owned.
//
// Every cell reads as a double: a number, a category's code, or NaN for a missing value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace combitree {

using Row = uint32_t;

struct Column {
  enum class Type : uint8_t {
    absent,  // Not supplied, because no split needs it. Reads as missing.
    float32,
    float64,
    codes,   // int32 categories; a negative one is missing.
    sparse,  // `stored` float64 values at the ascending `indices`, zero elsewhere.
  };

  Type type = Type::absent;
  const void* data = nullptr;
  ptrdiff_t stride = 0;  // In bytes.
  const Row* indices = nullptr;
  size_t stored = 0;

  bool is_categorical() const { return type == Type::codes; }
  // Rows [begin, begin + count).
  void read(size_t begin, size_t count, double* out) const;
  void gather(const Row* rows, size_t count, double* out) const;
};

struct Table {
  size_t rows = 0;
  std::vector<Column> columns;
};

// A table over a row-major matrix.
Table table_of(const double* cells, size_t rows, size_t columns);

}  // namespace combitree
