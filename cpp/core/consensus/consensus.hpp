// The entry points: distances between trees, one centre for a sample, and several. For the centres
// that are sought on rows, see searched_centre.hpp.
#pragma once

#include "consensus/mallows/mixture.hpp"
#include "consensus/metrics/overlay.hpp"
#include "consensus/options.hpp"
#include "data/table.hpp"

namespace combitree::consensus {

// Writes the (trees, trees) matrix.
void tree_distances(const Sample& sample, const Table* table, const ConsensusOptions& options,
                    Workers& workers, double* out);

struct Likelihood {
  double tau, log_likelihood;
  double coverage;                // The share of the model's probability that lies within `radius`.
  std::vector<int32_t> features;  // Of the tree space.
};

struct Consensus {
  Tree tree;
  std::optional<Likelihood> likelihood;  // For Method::mle.
  std::optional<size_t> medoid;          // For Method::medoid.
  std::optional<Overlay> overlay{};      // Under topology.
};

// A medoid under any metric, or another centre under topology.
Consensus fit_consensus(const Sample& sample, const Table* table, const ConsensusOptions& options,
                        Workers& workers);

struct MixtureChoice {
  Mixture mixture;
  std::vector<Tree> centres;
  std::vector<int32_t> features;
  std::vector<std::pair<size_t, double>> bics;  // For each number of components tried.
};

// Tries from `fewest` components up to options.components, and keeps the least BIC. It gives up
// when two more components in a row have not helped.
MixtureChoice choose_mixture(const Sample& sample, const Topology& topology, size_t fewest,
                             MixtureOptions options, Workers& workers);

}  // namespace combitree::consensus
