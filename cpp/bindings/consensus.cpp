#include "consensus/consensus.hpp"

#include <memory>

#include "bindings.hpp"
#include "consensus/mallows/mallows.hpp"
#include "consensus/metrics/leaf_rows.hpp"
#include "consensus/metrics/partition.hpp"
#include "consensus/searched_centre.hpp"
#include "options.hpp"

namespace combitree::bindings {
namespace {

using namespace combitree::consensus;

using Owners = std::vector<std::shared_ptr<Tree>>;
using MaybeNumbers = std::optional<Array<double>>;

Trees pointers_to(const Owners& owners) {
  Trees trees;
  for (const auto& owner : owners) trees.push_back(owner.get());
  return trees;
}

// A Sample, and the trees that it points to.
struct HeldSample : Sample {
  HeldSample(Owners all, const Array<double>& given, bool is_classification)
      : Sample(pointers_to(all), to_vector(given), is_classification), owners(std::move(all)) {}
  Owners owners;
};

Topology topology_of(const py::dict& given) {
  Topology topology;
  read(given, "depth_weights", topology.depth_weights);
  read(given, "max_depth", topology.max_depth);
  return topology;
}

Metric metric_of(const py::dict& given) {
  static const std::map<std::string, Metric> metrics{{"topology", Metric::topology},
                                                     {"partition", Metric::partition},
                                                     {"matching", Metric::matching},
                                                     {"disagreement", Metric::disagreement}};
  return metrics.at(given["metric"].cast<std::string>());
}

ConsensusOptions options_of(const py::dict& given) {
  static const std::map<std::string, Method> methods{
      {"mmd", Method::mmd}, {"mle", Method::mle}, {"medoid", Method::medoid}};
  ConsensusOptions options{methods.at(given["method"].cast<std::string>()), metric_of(given),
                           topology_of(given)};
  read(given, "max_leaves", options.max_leaves);
  read(given, "min_leaf", options.min_leaf);
  read(given, "fill", options.fill);
  read(given, "smooth", options.smooth);
  read(given, "sharpen", options.sharpen);
  read(given, "imputed", options.imputed);
  read(given, "radius", options.radius);
  read(given, "seed", options.seed);
  return options;
}

Weights weights_of(const MaybeNumbers& weights, const Table& table) {
  if (table.rows == 0 || (weights && static_cast<size_t>(weights->size()) != table.rows))
    throw py::value_error("X needs rows, and sample_weight one entry for each");
  return {weights ? weights->data() : nullptr};
}

py::dict dict_of(const Overlay& overlay) {
  return py::dict("distances"_a = to_array(overlay.distances),
                  "thresholds"_a = to_array(overlay.thresholds),
                  "holds"_a = to_array(overlay.holds), "means"_a = to_array(overlay.means),
                  "scatter"_a = to_array(overlay.scatter));
}

Array<double> distances(const HeldSample& sample, const HeldTable* table, const py::dict& given,
                        int threads) {
  const ConsensusOptions options{Method::mmd, metric_of(given), topology_of(given)};
  Array<double> matrix({sample.size(), sample.size()});
  double* out = matrix.mutable_data();
  without_gil(threads,
              [&](Workers& workers) { tree_distances(sample, table, options, workers, out); });
  return matrix;
}

Array<double> means(const HeldSample& sample, const HeldTable& table, int threads) {
  Array<double> values({table.rows, sample.width()});
  double* out = values.mutable_data();
  without_gil(threads, [&](Workers& workers) {
    mean_values(sample, table, spread_through(table.rows, table.rows, 0), workers, out);
  });
  return values;
}

py::dict overlay_by_paths(const HeldSample& sample, const Tree& centre, const py::dict& given) {
  const Topology topology = topology_of(given);
  return dict_of(without_gil(
      1, [&](Workers& workers) { return overlay_of(centre, Paths(sample, topology, workers)); }));
}

py::dict overlay_on_rows(const HeldSample& sample, const Tree& centre, const Array<int32_t>& ends,
                         const HeldTable& table, const MaybeNumbers& given, int threads) {
  const Weights weights = weights_of(given, table);
  const auto is_node = [&](size_t node) { return node < centre.size(); };
  if (centre.width() != sample.width() || static_cast<size_t>(ends.size()) != table.rows ||
      !std::all_of(ends.data(), ends.data() + ends.size(), is_node))
    throw py::value_error("the centre must suit the sample, and have a node for each row");
  return dict_of(without_gil(threads, [&](Workers& workers) {
    return overlay_of(centre, ends.data(), sample, table, weights, workers);
  }));
}

py::dict search(const HeldSample* sample, const HeldTable& table, const MaybeNumbers& answers,
                const py::object& ask, const MaybeNumbers& row_weights, const py::dict& given,
                int threads) {
  const ConsensusOptions options = options_of(given);
  const Weights weights = weights_of(row_weights, table);
  if (answers ? answers->ndim() != 2 || static_cast<size_t>(answers->shape(0)) != table.rows ||
                    answers->shape(1) == 0
              : !sample)
    throw py::value_error("a search needs a sample, or answers of shape (rows, width)");
  if (!sample && options.metric == Metric::matching)
    throw py::value_error("matching needs a sample");
  Teacher teacher{answers ? answers->shape(1) : sample->width(), false, sample,
                  answers ? answers->data() : nullptr};
  read(given, "classifies", teacher.classifies);
  if (!ask.is_none())
    teacher.ask = [&](const SearchRows& rows, double* out) {
      py::gil_scoped_acquire acquire;
      const size_t all = rows.table().rows;
      py::dict columns;
      for (const int32_t feature : rows.features()) {
        Array<double> cells(static_cast<py::ssize_t>(all));
        rows.table().columns[feature].read(0, all, cells.mutable_data());
        columns[py::int_(feature)] = cells;
      }
      const Array<double> found(ask(columns, all));
      if (static_cast<size_t>(found.size()) != (all - table.rows) * teacher.width)
        throw py::value_error("the model must give one answer for each row");
      std::copy_n(found.data(), found.size(), out);
    };
  Searched found = without_gil(threads, [&](Workers& workers) {
    return search_centre(teacher, table, weights, options, workers);
  });
  return py::dict("tree"_a = std::make_shared<Tree>(std::move(found.tree)),
                  "smoothed"_a = found.smoothed, "rivals"_a = found.rivals);
}

py::dict fit_one(const HeldSample& sample, const HeldTable* table, const py::dict& given,
                 int threads) {
  const ConsensusOptions options = options_of(given);
  Consensus found = without_gil(
      threads, [&](Workers& workers) { return fit_consensus(sample, table, options, workers); });
  py::dict result("tree"_a = std::make_shared<Tree>(std::move(found.tree)));
  if (found.overlay) result["overlay"] = dict_of(*found.overlay);
  if (found.medoid) result["medoid"] = *found.medoid;
  if (const auto& fit = found.likelihood)
    result["likelihood"] =
        py::make_tuple(fit->tau, fit->log_likelihood, fit->coverage, fit->features);
  return result;
}

py::dict fit_several(const HeldSample& sample, const py::dict& given, int threads) {
  const Topology topology = topology_of(given);
  MixtureOptions options;
  size_t fewest = 1;
  read(given, "fewest", fewest);
  read(given, "most", options.components);
  read(given, "starts", options.starts);
  read(given, "max_iterations", options.max_iterations);
  read(given, "seed", options.seed);
  MixtureChoice found = without_gil(threads, [&](Workers& workers) {
    return choose_mixture(sample, topology, fewest, options, workers);
  });
  py::list centres, taus, responsibilities;
  for (size_t k = 0; k < found.centres.size(); ++k) {
    centres.append(std::make_shared<Tree>(std::move(found.centres[k])));
    taus.append(found.mixture.components[k].tau);
    responsibilities.append(to_array(found.mixture.responsibilities[k]));
  }
  return py::dict("centres"_a = centres, "taus"_a = taus, "weights"_a = found.mixture.weights,
                  "responsibilities"_a = responsibilities, "features"_a = found.features,
                  "log_likelihood"_a = found.mixture.log_likelihood, "bics"_a = found.bics,
                  "converged"_a = found.mixture.converged);
}

void register_mallows(py::module_& module) {
  py::class_<Mallows>(module, "Mallows")
      .def(py::init([](const Tree& centre, double tau, const std::map<int32_t, int32_t>& categories,
                       const py::dict& topology) {
             std::vector<MallowsFeature> features;
             for (const auto& [feature, count] : categories) features.push_back({feature, count});
             return Mallows(centre, tau, std::move(features), topology_of(topology));
           }),
           "centre"_a, "tau"_a, "categories"_a, "topology"_a)
      .def_property_readonly("log_normaliser",
                             [](const Mallows& m) { return m.moments().log_mass; })
      .def_property_readonly("mean_distance", [](const Mallows& m) { return m.moments().mean; })
      .def("sample", [](const Mallows& model, size_t count, uint64_t seed, int threads) {
        return without_gil(threads,
                           [&](Workers& workers) { return model.sample(count, seed, workers); });
      });
}

}  // namespace

void register_consensus(py::module_& module) {
  module.attr("DEEPEST_TREE_SPACE") = TreeSpace::kDeepest;
  register_mallows(module);
  py::class_<HeldSample>(module, "Sample")
      .def(py::init<Owners, const Array<double>&, bool>(), "trees"_a, "weights"_a, "classifies"_a)
      .def_property_readonly("features", [](const HeldSample& s) { return features_of(s.trees); })
      .def("distances", &distances, "table"_a, "options"_a, "threads"_a)
      .def("has_own_labels", &HeldSample::has_own_labels)
      .def(
          "keep_routes",
          [](HeldSample& sample, const HeldTable& table, int threads) {
            without_gil(threads, [&](Workers& workers) { keep_routes(sample, table, workers); });
          },
          py::keep_alive<1, 2>())
      .def("means", &means, "table"_a, "threads"_a)
      .def("overlay_by_paths", &overlay_by_paths, "centre"_a, "topology"_a)
      .def("overlay_on_rows", &overlay_on_rows, "centre"_a, "ends"_a, "table"_a, "weights"_a,
           "threads"_a)
      .def("consensus", &fit_one, "table"_a, "options"_a, "threads"_a)
      .def("mixture", &fit_several, "options"_a, "threads"_a);
  module.def("search_centre", &search, "sample"_a, "table"_a, "answers"_a, "ask"_a, "weights"_a,
             "options"_a, "threads"_a);
  module.def("split_features", [](const Tree& tree, size_t max_depth) {
    Workers alone;
    const Sample sample({&tree}, {1}, false);
    return Paths(sample, {{1}, max_depth}, alone).features();
  });
  module.def("root_values", [](const Owners& trees) {
    const Sample sample(pointers_to(trees), std::vector<double>(trees.size(), 1), false);
    Array<double> values({sample.size(), sample.width()});
    for (size_t t = 0; t < sample.size(); ++t)
      std::copy_n(trees[t]->value(0), sample.width(), values.mutable_data(t));
    return values;
  });
  module.def("root_count", [](const Tree& tree) { return tree.node(0).count; });
  module.def("translated", [](const Tree& tree, std::vector<int32_t> features,
                              std::vector<int32_t> classes,
                              std::map<int32_t, std::vector<int32_t>> codes, size_t width) {
    return translated(tree, {std::move(features), std::move(classes), std::move(codes), width});
  });
}

}  // namespace combitree::bindings
