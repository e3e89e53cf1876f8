#include "consensus/consensus.hpp"

#include <memory>

#include "bindings.hpp"
#include "consensus/mallows/mallows.hpp"
#include "tree/router.hpp"

namespace combitree::bindings {
namespace {

using namespace combitree::consensus;

using Owners = std::vector<std::shared_ptr<Tree>>;
using MaybeY = std::optional<Array<double>>;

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

Observations observations(const HeldTable* table, const MaybeY& y) {
  if (y && (!table || static_cast<size_t>(y->size()) != table->rows))
    throw py::value_error("y needs one entry for each row of X");
  return {table, y ? y->data() : nullptr};
}

py::dict dict_of(Centre& found) {
  py::list support;
  for (const Support& split : found.support)
    support.append(
        py::make_tuple(split.node, split.share, to_array(split.trees), split.thresholds));
  return py::dict("tree"_a = std::make_shared<Tree>(std::move(found.tree)),
                  "distances"_a = to_array(found.distances), "support"_a = support);
}

Array<double> distances(const HeldSample& sample, const HeldTable* table,
                        const ConsensusOptions& options, int threads) {
  Array<double> matrix({sample.size(), sample.size()});
  double* out = matrix.mutable_data();
  without_gil(threads,
              [&](Workers& workers) { tree_distances(sample, table, options, workers, out); });
  return matrix;
}

Array<double> distances_from(const Tree& tree, const HeldSample& sample, const Topology& topology) {
  return to_array(without_gil(1, [&](Workers& workers) {
    const Paths paths(sample, topology, workers);
    return describe_centre(tree, Keep::values, sample, &paths, {}, Metric::topology, workers)
        .distances;
  }));
}

py::dict fit_one(const HeldSample& sample, const HeldTable* table, const MaybeY& y,
                 const ConsensusOptions& options, int threads) {
  const Observations observed = observations(table, y);
  Consensus found = without_gil(
      threads, [&](Workers& workers) { return fit_consensus(sample, observed, options, workers); });
  py::dict result = dict_of(found.centre);
  if (found.medoid) result["medoid"] = *found.medoid;
  if (const auto& fit = found.likelihood)
    result["likelihood"] =
        py::make_tuple(fit->tau, fit->log_likelihood, fit->coverage, fit->features);
  return result;
}

py::dict fit_several(const HeldSample& sample, const HeldTable* table, const MaybeY& y,
                     const Topology& topology, size_t fewest, const MixtureOptions& options,
                     int threads) {
  const Observations observed = observations(table, y);
  MixtureChoice found = without_gil(threads, [&](Workers& workers) {
    return choose_mixture(sample, observed, topology, fewest, options, workers);
  });
  py::list centres, taus, responsibilities;
  for (size_t k = 0; k < found.centres.size(); ++k) {
    centres.append(dict_of(found.centres[k]));
    taus.append(found.mixture.components[k].tau);
    responsibilities.append(to_array(found.mixture.responsibilities[k]));
  }
  return py::dict("centres"_a = centres, "taus"_a = taus, "weights"_a = found.mixture.weights,
                  "responsibilities"_a = responsibilities, "features"_a = found.features,
                  "log_likelihood"_a = found.mixture.log_likelihood, "bics"_a = found.bics,
                  "converged"_a = found.mixture.converged);
}

void register_options(py::module_& module) {
  module.attr("DEEPEST_TREE_SPACE") = TreeSpace::kDeepest;
  py::enum_<Metric>(module, "Metric")
      .value("topology", Metric::topology)
      .value("partition", Metric::partition)
      .value("matching", Metric::matching);
  py::enum_<Method>(module, "Method")
      .value("mmd", Method::mmd)
      .value("mle", Method::mle)
      .value("medoid", Method::medoid);
  py::class_<Topology>(module, "Topology")
      .def(py::init<std::vector<double>, size_t>(), "depth_weights"_a, "max_depth"_a)
      .def_readonly("max_depth", &Topology::max_depth);
  py::class_<ConsensusOptions>(module, "ConsensusOptions")
      .def(py::init<>())
      .def_readwrite("method", &ConsensusOptions::method)
      .def_readwrite("metric", &ConsensusOptions::metric)
      .def_readwrite("topology", &ConsensusOptions::topology)
      .def_readwrite("max_leaves", &ConsensusOptions::max_leaves)
      .def_readwrite("fill", &ConsensusOptions::fill)
      .def_readwrite("sharpen", &ConsensusOptions::sharpen)
      .def_readwrite("smooth", &ConsensusOptions::smooth)
      .def_readwrite("radius", &ConsensusOptions::radius)
      .def_readwrite("seed", &ConsensusOptions::seed);
  py::class_<MixtureOptions>(module, "MixtureOptions")
      .def(py::init<size_t, size_t, size_t, uint64_t>(), "components"_a, "starts"_a,
           "max_iterations"_a, "seed"_a);
}

void register_mallows(py::module_& module) {
  py::class_<Mallows>(module, "Mallows")
      .def(py::init([](const Tree& centre, double tau, const std::map<int32_t, int32_t>& categories,
                       const Topology& topology) {
             std::vector<MallowsFeature> features;
             for (const auto& [feature, count] : categories) features.push_back({feature, count});
             return Mallows(centre, tau, std::move(features), topology);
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
  register_options(module);
  register_mallows(module);
  py::class_<HeldSample>(module, "Sample")
      .def(py::init<Owners, const Array<double>&, bool>(), "trees"_a, "weights"_a, "classifies"_a)
      .def_property_readonly("features", [](const HeldSample& s) { return features_of(s.trees); })
      .def("distances", &distances, "table"_a, "options"_a, "threads"_a)
      .def("consensus", &fit_one, "table"_a, "y"_a, "options"_a, "threads"_a)
      .def("mixture", &fit_several, "table"_a, "y"_a, "topology"_a, "fewest"_a, "options"_a,
           "threads"_a);
  module.def("distances_from", &distances_from, "tree"_a, "sample"_a, "topology"_a);
  module.def("split_features", [](const Tree& tree, size_t max_depth) {
    Workers alone;
    const Sample sample({&tree}, {1}, false);
    return Paths(sample, {{1}, max_depth}, alone).features();
  });
  module.def("root_count", [](const Tree& tree) { return tree.node(0).count; });
  module.def("translated", [](const Tree& tree, std::vector<int32_t> features,
                              std::vector<int32_t> classes,
                              std::map<int32_t, std::vector<int32_t>> codes, size_t width) {
    return translated(tree, {std::move(features), std::move(classes), std::move(codes), width});
  });
}

}  // namespace combitree::bindings
