// The tree nearest a teacher on the rows of a table.
#pragma once

#include <map>

#include "consensus/options.hpp"
#include "consensus/teacher.hpp"

namespace combitree::consensus {

struct Searched {
  // Its values are means over the rows searched: of the answers, or of their labels' indicators
  // under disagreement.
  Tree tree;
  bool smoothed;  // Those rows include synthetic ones.
  // For other features at the root: what the best such tree that the search met gains over a single
  // leaf, as a share of what `tree` gains.
  std::map<int32_t, double> rivals;
};

// `weights` must be positive.
Searched search_centre(const Teacher& teacher, const Table& table, Weights weights,
                       const ConsensusOptions& options, Workers& workers);

}  // namespace combitree::consensus
