#include <algorithm>
#include <functional>
#include <limits>

#include "bindings.hpp"

namespace combitree::bindings {
namespace {

HeldTable empty_table(size_t rows, size_t columns) {
  if (rows > static_cast<size_t>(std::numeric_limits<int32_t>::max()))
    throw py::value_error("X has " + std::to_string(rows) + " rows; the limit is 2^31 - 1");
  return {{rows, std::vector<Column>(columns)}, {}};
}

HeldTable from_matrix(const py::array& matrix) {
  if (matrix.ndim() != 2) throw py::value_error("a matrix must be 2-D");
  HeldTable table = empty_table(matrix.shape(0), matrix.shape(1));
  const Column::Type type = type_of(matrix);
  for (py::ssize_t j = 0; j < matrix.shape(1); ++j)
    table.columns[j] = {type, static_cast<const char*>(matrix.data()) + j * matrix.strides(1),
                        matrix.strides(0)};
  table.owners.push_back(matrix);
  return table;
}

Column sparse_column(const py::tuple& pair, HeldTable& table) {
  const auto rows = pair[0].cast<Array<Row>>();
  const auto values = pair[1].cast<Array<double>>();
  const Row* end = rows.data() + rows.size();
  if (rows.size() != values.size() ||
      std::adjacent_find(rows.data(), end, std::greater_equal<>()) != end)
    throw py::value_error("a sparse column needs one value for each of its ascending rows");
  table.owners.insert(table.owners.end(), {rows, values});
  return {Column::Type::sparse, values.data(), 0, rows.data(), static_cast<size_t>(rows.size())};
}

Column dense_column(const py::array& array, HeldTable& table) {
  if (array.ndim() != 1 || static_cast<size_t>(array.shape(0)) != table.rows)
    throw py::value_error("a column must be 1-D, with one cell for each row");
  table.owners.push_back(array);
  return {type_of(array), array.data(), array.strides(0)};
}

HeldTable from_columns(size_t rows, size_t width, const py::dict& columns) {
  HeldTable table = empty_table(rows, width);
  for (const auto& [index, column] : columns)
    table.columns.at(index.cast<size_t>()) = py::isinstance<py::tuple>(column)
                                                 ? sparse_column(column.cast<py::tuple>(), table)
                                                 : dense_column(column.cast<py::array>(), table);
  return table;
}

}  // namespace

Column::Type type_of(const py::array& array) {
  if (py::isinstance<py::array_t<double>>(array)) return Column::Type::float64;
  if (py::isinstance<py::array_t<float>>(array)) return Column::Type::float32;
  if (py::isinstance<py::array_t<int32_t>>(array)) return Column::Type::codes;
  throw py::type_error("a column must be float32, float64, or int32 category codes");
}

void register_table(py::module_& module) {
  py::class_<HeldTable>(module, "Table")
      .def(py::init(&from_matrix), "matrix"_a)
      .def(py::init(&from_columns), "rows"_a, "width"_a, "columns"_a)
      .def_property_readonly("rows", [](const HeldTable& table) { return table.rows; });
}

}  // namespace combitree::bindings
