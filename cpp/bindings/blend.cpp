#include "combination/blend.hpp"

#include "combination/weights.hpp"
#include "probas.hpp"
#include "runtime/memory.hpp"

namespace combitree::bindings {
namespace {

Array<double> result(std::vector<size_t> shape) {
  double bytes = sizeof(double);
  for (const size_t size : shape) bytes *= size;
  require_memory(bytes, "the result");
  return Array<double>(shape);
}

Array<double> predict(const Blend& blend, const HeldTable& table, const py::object& arrays,
                      std::vector<std::string> names, int threads) {
  const Probas probas = probas_of(arrays, std::move(names), blend.classes(), table.rows);
  Array<double> answer = result({table.rows, blend.classes()});
  double* out = answer.mutable_data();
  without_gil(threads, [&](Workers& workers) { blend.predict(table, probas, workers, out); });
  return answer;
}

template <bool kWeights>
Array<double> coefficients(const Blend& blend, const HeldTable& table, int threads) {
  Array<double> answer = kWeights ? result({table.rows, blend.models(), blend.classes()})
                                  : result({table.rows, blend.classes()});
  double* out = answer.mutable_data();
  without_gil(threads, [&](Workers& workers) {
    blend.coefficients(table, workers, kWeights ? out : nullptr, kWeights ? nullptr : out);
  });
  return answer;
}

Array<double> solve_weights(const Array<double>& errors) {
  if (errors.ndim() != 2 || errors.shape(0) != errors.shape(1) || errors.size() == 0)
    throw py::value_error("E must be a square matrix");
  const Eigen::MatrixXd matrix =
      Eigen::Map<const Eigen::MatrixXd>(errors.data(), errors.shape(0), errors.shape(1));
  const auto weights = without_gil(1, [&](Workers&) { return optimal_weights(matrix); });
  return Array<double>(weights.size(), weights.data());
}

py::tuple arguments_of(const Blend& blend) {
  return py::make_tuple(blend.formula().pooling == Pooling::logit ? "logit" : "brier",
                        blend.formula().floor, blend.formula().smoothing, blend.models(),
                        blend.classes(), blend.regions(), blend.corrections());
}

}  // namespace

Formula formula_of(const std::string& pooling, double floor, double smoothing) {
  if (pooling != "logit" && pooling != "brier") throw py::value_error("unknown pooling " + pooling);
  return {pooling == "logit" ? Pooling::logit : Pooling::brier, floor, smoothing};
}

void register_blend(py::module_& module) {
  module.attr("MOST_MODELS") = kMostModels;
  module.attr("MOST_CLASSES") = kMostClasses;
  module.def("optimal_weights", &solve_weights, "errors"_a);
  py::class_<Blend>(module, "Blend")
      .def(py::init([](const std::string& pooling, double floor, double smoothing, size_t models,
                       size_t classes, Blend::TreePtr regions,
                       std::vector<std::vector<Blend::TreePtr>> corrections) {
        return Blend(formula_of(pooling, floor, smoothing), models, classes, std::move(regions),
                     std::move(corrections));
      }))
      .def("arguments", &arguments_of)
      .def("__reduce__",
           [](const Blend& blend) {
             return py::make_tuple(py::type::of<Blend>(), arguments_of(blend));
           })
      .def("predict", &predict, "table"_a, "probas"_a, "names"_a, "threads"_a)
      .def("weights", &coefficients<true>, "table"_a, "threads"_a)
      .def("intercepts", &coefficients<false>, "table"_a, "threads"_a)
      .def_property_readonly("pooling",
                             [](const Blend& blend) { return py::object(arguments_of(blend)[0]); })
      .def_property_readonly("smoothing",
                             [](const Blend& blend) { return blend.formula().smoothing; })
      .def_property_readonly("regions", &Blend::regions)
      .def_property_readonly("features", &Blend::features);
}

}  // namespace combitree::bindings
