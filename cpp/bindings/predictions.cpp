#include "predictions.hpp"

namespace combitree::bindings {

Predictions predictions_of(const py::object& given, size_t rows) {
  Predictions predictions{rows,
                          given.attr("width").cast<size_t>(),
                          given.attr("names").cast<std::vector<std::string>>(),
                          {}};
  const size_t models = predictions.models(), width = predictions.width;
  if (models < 1 || models > kMostModels || width < 1 || width > kMostWidth)
    throw py::value_error("the number of models, classes or levels is out of range");
  const auto members = given.attr("members").cast<py::list>();
  for (size_t model = 0; model < models; ++model) {
    if (!py::isinstance<py::array>(members[model]))
      throw py::type_error("predictions must be arrays");
    const auto array = members[model].cast<py::array>();
    const std::vector<size_t> shape(array.shape(), array.shape() + array.ndim());
    const bool last_only = width <= 2 && shape == std::vector{rows};
    if (!last_only && shape != std::vector{rows, width})
      throw py::value_error("a model's predictions have the wrong shape");
    if (last_only && width == 2) predictions.columns.emplace_back();
    Numbers column = numbers_of(array);
    for (size_t i = 0; i < (last_only ? 1 : width); ++i) {
      predictions.columns.push_back(column);
      column.data = static_cast<const char*>(column.data) + array.strides(array.ndim() - 1);
    }
  }
  return predictions;
}

}  // namespace combitree::bindings
