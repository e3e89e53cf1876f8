#include <algorithm>

#include "combination/fit/boosting.hpp"
#include "combination/fit/one_tree.hpp"
#include "combination/fit/report.hpp"
#include "combination/tuning.hpp"
#include "options.hpp"
#include "predictions.hpp"

namespace combitree::bindings {
namespace {

template <class T>
using Optional = std::optional<Array<T>>;

template <class T>
const T* one_a_row(const Optional<T>& array, size_t rows) {
  if (array && static_cast<size_t>(array->size()) != rows)
    throw py::value_error("an array needs one entry for each row");
  return array ? array->data() : nullptr;
}

FitOptions options_of(const py::dict& given, const Predictions& predictions) {
  FitOptions options;
  options.formula = {"", predictions.models(), predictions.width, {}};
  read(given, "loss", options.formula.loss);
  read(given, "settings", options.formula.settings);
  read(given, "max_leaves", options.max_leaves);
  read(given, "min_leaf", options.min_leaf);
  read(given, "max_bins", options.max_bins);
  read(given, "shrinkage", options.shrinkage);
  read(given, "fit_intercept", options.fit_intercept);
  read(given, "convex", options.convex);
  read(given, "prior", options.prior);
  if (!options.prior.empty() && options.prior.size() != predictions.models())
    throw py::value_error("prior needs one weight for each model");
  return options;
}

// Calls learn(fit), without the GIL, on a combitree.combination.training.Training and a
// combitree.data.folds.Folds. Returns what every fit reports.
template <class Learn>
py::dict fit_on(const py::object& training, const py::object& folds, const py::dict& given,
                int threads, const py::object& on_progress, Learn learn) {
  const auto& table = training.attr("table").cast<const HeldTable&>();
  const Predictions predictions = predictions_of(training.attr("predictions"), table.rows);
  const auto target = training.attr("target").cast<py::array>();
  const auto weights = training.attr("weights").cast<Optional<double>>();
  const auto blocks = folds.attr("blocks").cast<Optional<uint8_t>>(),
             batches = folds.attr("batches").cast<Optional<uint8_t>>();
  const Array<int8_t> roles(folds.attr("roles"));
  const auto rows = static_cast<py::ssize_t>(table.rows);
  if (rows == 0 || target.ndim() != 1 || target.size() != rows || roles.ndim() != 2 ||
      roles.shape(1) != rows)
    throw py::value_error("the target and the folds need one entry for each row");
  const Validation validation{roles.data(), static_cast<size_t>(roles.shape(0)),
                              folds.attr("is_shuffled").cast<bool>(), one_a_row(blocks, table.rows),
                              one_a_row(batches, table.rows)};
  const Problem problem{
      table, predictions, {numbers_of(target), {one_a_row(weights, table.rows)}}, validation};
  const FitOptions options = options_of(given, predictions);
  std::vector<double> model_losses, spreads;
  size_t steps = 0;
  without_gil(
      threads,
      [&](Workers& workers) {
        const Fit fit(problem, options, workers);
        learn(fit);
        model_losses = held_out_model_losses(fit);
        spreads = input_spreads(fit);
        steps = workers.progress;
      },
      on_progress);
  return py::dict("model_losses"_a = model_losses, "spreads"_a = to_array(spreads),
                  "steps"_a = steps);
}

py::dict grow_tree(const py::object& training, const py::object& folds, const py::dict& given,
                   int threads, const py::object& on_progress) {
  std::optional<double> alpha;
  read(given, "alpha", alpha);
  std::optional<TreeFit> found;
  RegionReport regions;
  const py::dict common = fit_on(training, folds, given, threads, on_progress, [&](const Fit& fit) {
    regions = report_regions(fit, *found.emplace(fit_tree(fit, alpha)).blend.regions());
  });
  const PruningPath& path = found->path;
  return py::dict(
      **common, "blend"_a = found->blend, "shrinkage"_a = found->shrinkage,
      "alpha"_a = found->alpha, "alphas"_a = to_array(path.alphas),
      "leaves"_a = to_array(path.leaves), "training_losses"_a = to_array(path.training_losses),
      "held_out_losses"_a = to_array(path.held_out_losses), "gains"_a = to_array(found->gains),
      "saw_missing"_a = found->saw_missing, "folds"_a = found->folds,
      "recurrences"_a = to_array(found->recurrences), "outcomes"_a = to_array(regions.outcomes),
      "region_losses"_a = to_array(regions.losses));
}

py::dict boost(const py::object& training, const py::object& folds, const py::dict& given,
               int threads, const py::object& on_progress) {
  BoostOptions options;
  read(given, "max_rounds", options.max_rounds);
  read(given, "learning_rate", options.learning_rate);
  read(given, "seed", options.seed);
  std::optional<BoostFit> found;
  const py::dict common = fit_on(training, folds, given, threads, on_progress,
                                 [&](const Fit& fit) { found = fit_boosted(fit, options); });
  return py::dict(**common, "blend"_a = found->blend, "rounds"_a = found->rounds,
                  "learning_rate"_a = found->learning_rate,
                  "held_out_losses"_a = to_array(found->held_out_losses),
                  "held_out_loss"_a = found->held_out_loss, "gains"_a = to_array(found->gains));
}

Array<int8_t> deal(size_t rows, const Optional<int32_t>& given, size_t parts, uint64_t seed) {
  const int32_t* strata = one_a_row(given, rows);
  const auto outside = [](int32_t stratum) { return static_cast<size_t>(stratum) >= 1 << 20; };
  if (parts < 1 || parts > INT8_MAX || (strata && std::any_of(strata, strata + rows, outside)))
    throw py::value_error("the parts or strata are out of range");
  Array<int8_t> dealt(static_cast<py::ssize_t>(rows));
  deal_rows(strata, rows, parts, seed, dealt.mutable_data());
  return dealt;
}

}  // namespace

void register_combination(py::module_& module) {
  module.attr("BLOCKS") = kBlocks;
  module.attr("MOST_ROWS_TO_TUNE") = tuning::kMostRowsToTune;
  module.def("grow_tree", &grow_tree);
  module.def("boost", &boost);
  module.def("deal_rows", &deal, "rows"_a, "strata"_a, "parts"_a, "seed"_a);
}

}  // namespace combitree::bindings
