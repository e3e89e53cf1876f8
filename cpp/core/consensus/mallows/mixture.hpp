// A mixture of Mallows models, fitted by EM from several starts.
#pragma once

#include "consensus/mallows/likelihood.hpp"

namespace combitree::consensus {

struct MixtureOptions {
  size_t components = 1, starts = 10, max_iterations = 100;
  uint64_t seed = 0;
};

struct Mixture {
  std::vector<MallowsFit> components;  // Heaviest first.
  std::vector<double> weights;
  std::vector<std::vector<double>> responsibilities;  // (components, trees)
  double log_likelihood = 0;                          // Of the whole sample.
  bool converged = false;

  // The sample's weights as one component sees them. They sum to 1.
  std::vector<double> weights_within(size_t component, const Sample& sample) const;
  // -2 log L + (2K - 1) log n, plus twice the nats that it takes to write the centres down.
  double bic(const Sample& sample, const TreeSpace& space) const;
};

// It has fewer components than asked if the sample has too few different outlines.
Mixture fit_mixture(const Paths& paths, const MallowsOptions& model, const MixtureOptions& options,
                    Workers& workers);

}  // namespace combitree::consensus
