// Between a sample's rules and the search's cuts. The sample's values change only at its own
// thresholds, so those are the edges of the bins.
#pragma once

#include "consensus/search/draft.hpp"

namespace combitree::consensus {

// The features that the sample splits on, the strongest first.
struct Splitting {
  std::vector<FeatureBins> bins;
  std::vector<double> strengths;
};

// Where a feature has too many thresholds or categories, keeps those that more training rows met.
Splitting splitting_of(const Sample& sample, size_t most_features, Workers& workers);

// The nearest cuts to the tree's rules.
Draft draft_of(const Tree& tree, const Binned& binned);

// The draft as a tree that places every row, with the mean of `targets`, (rows, width), as values.
Tree tree_of(const Draft& draft, const Binned& binned, const std::vector<double>& targets,
             size_t width);

}  // namespace combitree::consensus
