#include "probas.hpp"

namespace combitree::bindings {

Probas probas_of(const py::object& arrays, std::vector<std::string> names, size_t classes,
                 size_t rows) {
  const size_t models = names.size();
  if (models < 1 || models > kMostModels || classes < 2 || classes > kMostClasses)
    throw py::value_error("the number of models or classes is out of range");
  Probas probas{rows, classes, std::move(names), {}};
  const bool stacked = py::isinstance<py::array>(arrays);
  for (size_t model = 0; model < models; ++model) {
    const py::object item = stacked ? arrays : arrays.cast<py::list>()[model];
    if (!py::isinstance<py::array>(item)) throw py::type_error("probas must hold arrays");
    const auto array = item.cast<py::array>();
    const std::vector<size_t> shape(array.shape(), array.shape() + array.ndim());
    const bool positive_only = !stacked && classes == 2 && shape == std::vector{rows};
    const Column::Type type = type_of(array);
    const auto full = stacked ? std::vector{rows, models, classes} : std::vector{rows, classes};
    if ((!positive_only && shape != full) || type == Column::Type::codes)
      throw py::value_error("probas has the wrong shape or type");
    const char* data = static_cast<const char*>(array.data());
    if (stacked) data += static_cast<py::ssize_t>(model) * array.strides(1);
    if (positive_only) probas.columns.emplace_back();
    for (py::ssize_t c = 0; c < static_cast<py::ssize_t>(positive_only ? 1 : classes); ++c)
      probas.columns.push_back(
          {type, data + c * array.strides(array.ndim() - 1), array.strides(0)});
  }
  return probas;
}

}  // namespace combitree::bindings
