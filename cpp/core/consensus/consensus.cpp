#include "consensus/consensus.hpp"

#include <cmath>
#include <stdexcept>

#include "consensus/mallows/centre.hpp"
#include "consensus/medoid.hpp"
#include "consensus/metrics/matching.hpp"
#include "consensus/metrics/partition.hpp"

namespace combitree::consensus {
namespace {

const Table& rows_for(const Table* table) {
  if (!table || table->rows == 0) throw std::invalid_argument("this metric needs rows of X");
  return *table;
}

Likelihood likelihood_of(const MallowsFit& fit, const Paths& paths, const TreeSpace& space) {
  const double exact = Sums(space, shape_of(paths, fit.centre), AtTau{fit.tau}).total().log_mass;
  return {fit.tau, paths.sample().total * fit.log_likelihood(),
          std::exp(fit.log_normaliser - exact), paths.features()};
}

}  // namespace

void tree_distances(const Sample& sample, const Table* table, const ConsensusOptions& options,
                    Workers& workers, double* out) {
  if (options.metric == Metric::topology)
    topology_distances(Paths(sample, options.topology, workers), workers, out);
  else if (options.metric == Metric::partition)
    partition_distances(sample.trees, rows_for(table), workers, out);
  else
    matching_distances(sample.trees, sample.trees, rows_for(table), workers, out);
}

Consensus fit_consensus(const Sample& sample, const Table* table, const ConsensusOptions& options,
                        Workers& workers) {
  if (options.metric != Metric::topology) {
    const Medoid medoid = medoid_of(sample, nullptr, &rows_for(table), options, workers);
    return {medoid.tree, {}, medoid.index};
  }
  const Paths paths(sample, options.topology, workers);
  const auto overlaid = [&](Consensus found) {
    found.overlay = overlay_of(found.tree, paths);
    return found;
  };
  if (options.method == Method::medoid) {
    const Medoid medoid = medoid_of(sample, &paths, table, options, workers);
    return overlaid({medoid.tree, {}, medoid.index});
  }
  if (options.method == Method::mmd) {
    const Outline centre =
        nearest_outline(Shares(paths, sample.weights), options.max_leaves, options.fill, workers);
    return overlaid({tree_of(paths, centre, sample.weights, workers, options.fill), {}, {}});
  }
  const MallowsOptions model{
      {paths.features().size(), options.topology}, options.radius, options.max_leaves};
  const MallowsFit fit = likeliest_centre(paths, model, workers);
  return overlaid({tree_of(paths, fit.centre, sample.weights, workers),
                   likelihood_of(fit, paths, model.space),
                   {}});
}

MixtureChoice choose_mixture(const Sample& sample, const Topology& topology, size_t fewest,
                             MixtureOptions options, Workers& workers) {
  const Paths paths(sample, topology, workers);
  MixtureChoice choice{{}, {}, paths.features(), {}};
  const MallowsOptions model{{choice.features.size(), topology}, {}};
  const size_t most = options.components;
  size_t best = 0;
  for (options.components = fewest; options.components <= most; ++options.components) {
    Mixture mixture = fit_mixture(paths, model, options, workers);
    const size_t found = mixture.components.size(), tried = choice.bics.size();
    if (tried > 0 && found < options.components) break;
    choice.bics.emplace_back(found, mixture.bic(sample, model.space));
    if (tried == 0 || choice.bics[tried].second < choice.bics[best].second) {
      best = tried;
      choice.mixture = std::move(mixture);
    } else if (tried >= best + 2) {
      break;
    }
  }
  for (size_t k = 0; k < choice.mixture.components.size(); ++k) {
    const Sample within(sample.trees, choice.mixture.weights_within(k, sample), sample.classifies);
    choice.centres.push_back(
        tree_of(paths, choice.mixture.components[k].centre, within.weights, workers));
  }
  return choice;
}

}  // namespace combitree::consensus
