#include "combination/blend.hpp"

#include "combination/leaves/weights.hpp"
#include "predictions.hpp"
#include "runtime/memory.hpp"

namespace combitree::bindings {
namespace {

using Settings = decltype(Formula::settings);

// Returns the array that write(workers, out) fills.
template <class Write>
Array<double> result(std::vector<size_t> shape, int threads, Write write) {
  double bytes = sizeof(double);
  for (const size_t size : shape) bytes *= size;
  require_memory(bytes, "the result");
  Array<double> answer(shape);
  double* out = answer.mutable_data();
  without_gil(threads, [&](Workers& workers) { write(workers, out); });
  return answer;
}

std::optional<Predictions> if_given(const py::object& given, size_t rows) {
  if (given.is_none()) return std::nullopt;
  return predictions_of(given, rows);
}

Array<double> predict(const Blend& blend, const HeldTable& table, const py::object& given,
                      int threads) {
  const Predictions predictions = predictions_of(given, table.rows);
  return result({table.rows, blend.loss().width()}, threads, [&](Workers& workers, double* out) {
    blend.predict(table, predictions, workers, out);
  });
}

Array<double> weights(const Blend& blend, const HeldTable& table, const py::object& given,
                      int threads) {
  const std::optional<Predictions> predictions = if_given(given, table.rows);
  return result({table.rows, blend.loss().models(), blend.loss().outputs()}, threads,
                [&](Workers& workers, double* out) {
                  blend.weights(table, predictions ? &*predictions : nullptr, workers, out);
                });
}

Array<double> intercepts(const Blend& blend, const HeldTable& table, const py::object& given,
                         int threads) {
  const std::optional<Predictions> predictions = if_given(given, table.rows);
  return result({table.rows, blend.loss().outputs()}, threads, [&](Workers& workers, double* out) {
    blend.intercepts(table, predictions ? &*predictions : nullptr, workers, out);
  });
}

Array<double> solve_weights(const Array<double>& errors) {
  if (errors.ndim() != 2 || errors.shape(0) != errors.shape(1) || errors.size() == 0)
    throw py::value_error("E must be a square matrix");
  const Eigen::MatrixXd matrix =
      Eigen::Map<const Eigen::MatrixXd>(errors.data(), errors.shape(0), errors.shape(1));
  const auto weights = without_gil(1, [&](Workers&) { return optimal_weights(matrix); });
  return Array<double>(weights.size(), weights.data());
}

Blend blend_of(std::string loss, Settings settings, size_t models, size_t width,
               Blend::TreePtr regions, Blend::Corrections corrections) {
  return {make_loss({std::move(loss), models, width, std::move(settings)}), std::move(regions),
          std::move(corrections)};
}

// The loss and settings of a model of format 1, in a file or a pickle.
std::pair<std::string, Settings> formula_of_version1(const std::string& pooling, double floor,
                                                     double smoothing, size_t classes) {
  if (pooling == "brier") return {pooling, {{"floor", {floor}}, {"smoothing", {smoothing}}}};
  if (pooling != "logit") throw py::value_error("unknown pooling " + pooling);
  return {classes == 2 ? "two_classes" : "one_against_rest", {{"smoothing", {smoothing}}}};
}

}  // namespace

void register_blend(py::module_& module) {
  module.attr("MOST_MODELS") = kMostModels;
  module.attr("MOST_CLASSES") = kMostWidth;
  module.def("optimal_weights", &solve_weights, "errors"_a);
  module.def("formula_of_version1", &formula_of_version1);
  py::class_<Blend>(module, "Blend")
      .def(py::init(&blend_of), "loss"_a, "settings"_a, "models"_a, "width"_a, "regions"_a,
           "corrections"_a)
      .def(py::init([](const std::string& pooling, double floor, double smoothing, size_t models,
                       size_t classes, Blend::TreePtr regions, Blend::Corrections corrections) {
        auto [loss, settings] = formula_of_version1(pooling, floor, smoothing, classes);
        return blend_of(loss, settings, models, classes, std::move(regions),
                        std::move(corrections));
      }))
      .def("__reduce__",
           [](const Blend& blend) {
             const Formula& own = blend.loss().formula();
             return py::make_tuple(py::type::of<Blend>(),
                                   py::make_tuple(own.loss, own.settings, own.models, own.width,
                                                  blend.regions(), blend.corrections()));
           })
      .def("predict", &predict, "table"_a, "predictions"_a, "threads"_a)
      .def("weights", &weights, "table"_a, "predictions"_a, "threads"_a)
      .def("intercepts", &intercepts, "table"_a, "predictions"_a, "threads"_a)
      .def("root_only", &Blend::root_only)
      .def_property_readonly("loss", [](const Blend& blend) { return blend.loss().formula().loss; })
      .def_property_readonly("settings",
                             [](const Blend& blend) { return blend.loss().formula().settings; })
      .def_property_readonly("models", [](const Blend& blend) { return blend.loss().models(); })
      .def_property_readonly("width", [](const Blend& blend) { return blend.loss().width(); })
      .def_property_readonly("classifies",
                             [](const Blend& blend) { return blend.loss().classifies(); })
      .def_property_readonly("regions", &Blend::regions)
      .def_property_readonly("corrections", &Blend::corrections)
      .def_property_readonly("features", &Blend::features);
}

}  // namespace combitree::bindings
