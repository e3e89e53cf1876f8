// Between a sample's rules and the search's cuts. The sample's values change only at its own
// thresholds, so those are the edges of the bins.
#pragma once

#include "consensus/sample.hpp"
#include "search/candidate.hpp"
#include "search/search_rows.hpp"

namespace combitree::consensus {

// Where a feature has too many thresholds, keeps those that more training rows met.
Splitting splitting_of(const Sample& sample, size_t most_features, Workers& workers);

// The nearest cuts to the tree's rules.
Candidate candidate_of(const Tree& tree, const Binned& binned);

}  // namespace combitree::consensus
