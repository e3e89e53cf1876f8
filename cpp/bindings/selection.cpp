#include "selection/selection.hpp"

#include <algorithm>
#include <memory>

#include "options.hpp"

namespace combitree::bindings {
namespace {

using namespace combitree::selection;

// How many there are, given each row's number.
size_t count_of(const std::vector<int32_t>& numbers, size_t rows) {
  const auto [least, most] = std::minmax_element(numbers.begin(), numbers.end());
  if (numbers.size() != rows || *least < 0) throw py::value_error("folds or units do not fit X");
  return static_cast<size_t>(*most) + 1;
}

py::dict fit(const HeldTable& table, const Array<float>& regrets, const Array<double>& weights,
             const Array<double>& prices, const Array<int32_t>& folds, const Array<int32_t>& units,
             std::optional<double> budget, const py::dict& given, int threads) {
  Options options;
  read(given, "max_leaves", options.max_leaves);
  read(given, "max_depth", options.max_depth);
  read(given, "min_leaf", options.min_leaf);
  read(given, "seed", options.seed);
  read(given, "sparing", options.sparing);
  Problem problem{static_cast<size_t>(prices.size()),
                  to_vector(regrets),
                  to_vector(weights),
                  to_vector(prices),
                  to_vector(folds),
                  to_vector(units)};
  if (problem.regrets.empty() || problem.rows() != table.rows ||
      problem.regrets.size() != table.rows * problem.options)
    throw py::value_error("regrets, weights or prices do not fit X");
  problem.n_folds = count_of(problem.folds, table.rows);
  problem.n_units = count_of(problem.units, table.rows);
  Selection found = without_gil(threads, [&](Workers& workers) {
    return fit_selection(problem, table, budget, options, workers);
  });
  py::list path;
  for (const PathPoint& point : found.path)
    path.append(py::make_tuple(point.cost, point.regret, point.leaves));
  return py::dict("tree"_a = std::make_shared<Tree>(std::move(found.tree)), "path"_a = path,
                  "sizes"_a = found.verdict.sizes, "held_out"_a = found.verdict.regrets);
}

}  // namespace

void register_selection(py::module_& module) {
  module.def("fit_selection", &fit, "table"_a, "regrets"_a, "weights"_a, "prices"_a, "folds"_a,
             "units"_a, "budget"_a, "options"_a, "threads"_a);
}

}  // namespace combitree::bindings
