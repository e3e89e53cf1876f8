#include <algorithm>
#include <functional>
#include <limits>
#include <set>

#include "bindings.hpp"

namespace combitree::bindings {
namespace {

HeldTable empty_table(size_t rows, size_t columns) {
  if (std::max(rows, columns) > static_cast<size_t>(std::numeric_limits<int32_t>::max()))
    throw py::value_error("X has " + std::to_string(rows) + " rows and " + std::to_string(columns) +
                          " columns; the limit is 2^31 - 1");
  return {{rows, std::vector<Column>(columns)}, {}, {}};
}

HeldTable from_matrix(const py::array& matrix) {
  if (matrix.ndim() != 2) throw py::value_error("a matrix must be 2-D");
  HeldTable table = empty_table(matrix.shape(0), matrix.shape(1));
  Numbers numbers = numbers_of(matrix);
  for (py::ssize_t j = 0; j < matrix.shape(1); ++j) {
    numbers.data = static_cast<const char*>(matrix.data()) + j * matrix.strides(1);
    table.columns[j] = {numbers};
  }
  table.owners.push_back(matrix);
  return table;
}

HeldTable from_sparse(size_t rows, size_t width, bool by_rows, const Array<int64_t>& starts,
                      const Array<int32_t>& indices, const py::array& values) {
  HeldTable table = empty_table(rows, width);
  const size_t lines = by_rows ? rows : width, length = by_rows ? width : rows;
  const int64_t* start = starts.data();
  bool sound = static_cast<size_t>(starts.size()) == lines + 1 && start[0] == 0 &&
               std::is_sorted(start, start + lines + 1) && values.ndim() == 1 &&
               start[lines] <= std::min(indices.size(), values.size());
  for (size_t line = 0; sound && line < lines; ++line) {
    const int32_t *first = indices.data() + start[line], *last = indices.data() + start[line + 1];
    sound = first == last || (*first >= 0 && static_cast<size_t>(last[-1]) < length &&
                              std::adjacent_find(first, last, std::greater_equal<>()) == last);
  }
  if (!sound)
    throw py::value_error("X is a damaged sparse matrix: its indices do not fit its shape");
  table.owners = {starts, indices, values};
  table.matrix = std::make_shared<SparseMatrix>(
      SparseMatrix{by_rows, lines, start, indices.data(), numbers_of(values)});
  for (size_t j = 0; j < width; ++j)
    table.columns[j] = {{}, false, table.matrix.get(), static_cast<int32_t>(j)};
  return table;
}

HeldTable from_columns(size_t rows, size_t width, const py::dict& columns,
                       const std::set<size_t>& categorical) {
  HeldTable table = empty_table(rows, width);
  for (const auto& [key, cells] : columns) {
    const auto array = cells.cast<py::array>();
    if (array.ndim() != 1 || static_cast<size_t>(array.shape(0)) != rows)
      throw py::value_error("a column must be 1-D, with one cell for each row");
    table.owners.push_back(array);
    const auto index = key.cast<size_t>();
    table.columns.at(index) = {numbers_of(array), categorical.count(index) > 0};
  }
  return table;
}

HeldTable only(const HeldTable& table, const std::vector<size_t>& features) {
  HeldTable kept = table;
  kept.columns.assign(table.columns.size(), {});
  for (const size_t feature : features) kept.columns.at(feature) = table.columns.at(feature);
  return kept;
}

}  // namespace

Numbers numbers_of(const py::array& array, py::ssize_t axis) {
  using Type = Numbers::Type;
  const py::dtype dtype = array.dtype();
  const py::ssize_t size = dtype.itemsize();
  const size_t rank = size == 1 ? 0 : size == 2 ? 1 : size == 4 ? 2 : 3;
  Type type = Type::absent;
  if (dtype.kind() == 'f' && (size == 4 || size == 8))
    type = size == 4 ? Type::float32 : Type::float64;
  if (dtype.kind() == 'i')
    type = std::array{Type::int8, Type::int16, Type::int32, Type::int64}[rank];
  if (dtype.kind() == 'u')
    type = std::array{Type::uint8, Type::uint16, Type::uint32, Type::uint64}[rank];
  if (type == Type::absent || (dtype.byteorder() != '=' && dtype.byteorder() != '|' &&
                               !dtype.attr("isnative").cast<bool>()))
    throw py::type_error("an array must hold integers, float32 or float64, in native byte order");
  return {type, array.data(), array.strides(axis)};
}

void register_table(py::module_& module) {
  py::class_<HeldTable>(module, "Table")
      .def(py::init(&from_matrix))
      .def(py::init(&from_columns))
      .def(py::init(&from_sparse))
      .def("only", &only, "features"_a)
      .def_property_readonly("rows", [](const HeldTable& table) { return table.rows; });
}

}  // namespace combitree::bindings
