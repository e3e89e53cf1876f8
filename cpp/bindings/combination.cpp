#include <algorithm>

#include "combination/boosting.hpp"
#include "combination/tree_fit.hpp"
#include "probas.hpp"

namespace combitree::bindings {
namespace {

void require_labels(const Array<int32_t>& labels, size_t classes) {
  const auto outside = [=](int32_t label) { return static_cast<size_t>(label) >= classes; };
  if (std::any_of(labels.data(), labels.data() + labels.size(), outside))
    throw py::value_error("a label is out of range");
}

// Calls fit(problem, folds, workers) on a combitree.combination.training.Training.
template <class Fit>
auto fit_on(const py::object& training, const Array<int8_t>& roles, int threads,
            const py::object& on_progress, Fit fit) {
  const auto& table = training.attr("table").cast<const HeldTable&>();
  const Array<int32_t> labels(training.attr("labels"));
  const auto weights = training.attr("weights").cast<std::optional<Array<double>>>();
  const Probas probas =
      probas_of(training.attr("probas"), training.attr("names").cast<std::vector<std::string>>(),
                py::len(training.attr("classes")), table.rows);
  const auto rows = static_cast<py::ssize_t>(table.rows);
  if (rows == 0 || labels.size() != rows || (weights && weights->size() != rows) ||
      roles.ndim() != 2 || roles.shape(1) != rows)
    throw py::value_error("labels, weights and folds need one entry for each row");
  require_labels(labels, probas.classes);
  const Problem problem{table, probas, labels.data(), {weights ? weights->data() : nullptr}};
  const int8_t* role = roles.data();
  const size_t folds = roles.shape(0);
  return without_gil(
      threads,
      [&](Workers& workers) { return fit(problem, folds_of(problem, role, folds), workers); },
      on_progress);
}

template <class Value>
void read(const py::dict& options, const char* name, Value& value) {
  value = options[name].cast<Value>();
}

// The options that both combiners have.
template <class Options>
Options options_of(const py::dict& given) {
  Options options;
  options.formula = formula_of(given["pooling"].cast<std::string>(), given["floor"].cast<double>(),
                               given["smoothing"].cast<double>());
  read(given, "max_leaves", options.max_leaves);
  read(given, "min_leaf", options.min_leaf);
  read(given, "max_bins", options.max_bins);
  read(given, "fit_intercept", options.fit_intercept);
  read(given, "row_weight", options.row_weight);
  return options;
}

py::dict grow_tree(const py::object& training, const Array<int8_t>& roles, const py::dict& given,
                   int threads, const py::object& on_progress) {
  auto options = options_of<TreeOptions>(given);
  read(given, "shrinkages", options.shrinkages);
  read(given, "alpha", options.alpha);
  TreeFit fit = fit_on(training, roles, threads, on_progress,
                       [&](const Problem& problem, const auto& folds, Workers& workers) {
                         return fit_tree(problem, folds, options, workers);
                       });
  return py::dict("tree"_a = std::make_shared<Tree>(std::move(fit.tree)),
                  "shrinkage"_a = fit.shrinkage, "alpha"_a = fit.alpha,
                  "alphas"_a = to_array(fit.path.alphas), "leaves"_a = to_array(fit.path.leaves),
                  "training_losses"_a = to_array(fit.path.training_losses),
                  "held_out_losses"_a = to_array(fit.path.held_out_losses),
                  "model_losses"_a = fit.model_losses, "gains"_a = to_array(fit.gains),
                  "saw_missing"_a = fit.saw_missing);
}

py::dict boost(const py::object& training, const Array<int8_t>& roles, const py::dict& given,
               int threads, const py::object& on_progress) {
  auto options = options_of<BoostOptions>(given);
  read(given, "max_rounds", options.max_rounds);
  read(given, "learning_rate", options.learning_rate);
  read(given, "shrinkage", options.shrinkage);
  read(given, "seed", options.seed);
  BoostFit fit = fit_on(training, roles, threads, on_progress,
                        [&](const Problem& problem, const auto& folds, Workers& workers) {
                          return fit_boosted(problem, folds, options, workers);
                        });
  return py::dict("blend"_a = std::move(fit.blend), "rounds"_a = fit.rounds,
                  "held_out_losses"_a = to_array(fit.held_out_losses),
                  "model_losses"_a = fit.model_losses, "gains"_a = to_array(fit.gains));
}

Array<int32_t> deal(const Array<int32_t>& labels, size_t parts, uint64_t seed) {
  require_labels(labels, kMostClasses);
  if (parts == 0) throw py::value_error("there must be at least one part");
  Array<int32_t> dealt(labels.size());
  deal_rows(labels.data(), labels.size(), parts, seed, dealt.mutable_data());
  return dealt;
}

}  // namespace

void register_combination(py::module_& module) {
  module.def("grow_tree", &grow_tree);
  module.def("boost", &boost);
  module.def("deal_rows", &deal, "labels"_a, "parts"_a, "seed"_a);
}

}  // namespace combitree::bindings
