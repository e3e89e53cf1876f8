// Whether a partition search should add synthetic rows, judged before it and again after.
#pragma once

#include "consensus/options.hpp"
#include "consensus/search/rules.hpp"

namespace combitree::consensus {

// How many synthetic rows to make from each real one.
size_t copies_for(const Sample& sample, const Table& table, const Splitting& splitting,
                  const ConsensusOptions& options, Workers& workers);

// Synthetic rows can stray from where the data lie. They have if their tree fits the first `real`
// rows worse than a greedy tree of as many `leaves` fits real rows that it has not seen.
bool has_strayed(const Draft& smoothed, size_t real, size_t leaves, Editor editor);

}  // namespace combitree::consensus
