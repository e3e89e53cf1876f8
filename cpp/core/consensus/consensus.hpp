// The entry points: distances between trees, one centre for a sample, and several.
#pragma once

#include "consensus/mallows/mixture.hpp"
#include "consensus/support.hpp"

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
  Centre centre;
  std::optional<Likelihood> likelihood;  // For Method::mle.
  std::optional<size_t> medoid;          // For Method::medoid.
};

Consensus fit_consensus(const Sample& sample, Observations observed,
                        const ConsensusOptions& options, Workers& workers);

struct MixtureChoice {
  Mixture mixture;
  std::vector<Centre> centres;  // Each against the sample as its component weighs it.
  std::vector<int32_t> features;
  std::vector<std::pair<size_t, double>> bics;  // For each number of components tried.
};

// Tries from `fewest` components up to options.components, and keeps the least BIC. It gives up
// when two more components in a row have not helped.
MixtureChoice choose_mixture(const Sample& sample, Observations observed, const Topology& topology,
                             size_t fewest, MixtureOptions options, Workers& workers);

}  // namespace combitree::consensus
