// Steepest ascent from many starts, then shaken out of its local optima.
#pragma once

#include "consensus/search/draft.hpp"

namespace combitree::consensus {

struct Exploration {
  SearchLimits limits;
  double effort;  // In the units of Objective::Effort.
  uint64_t seed = 0;
};

// The best draft found from the greedy tree and from `starts`, whose rows are not yet sent down.
Draft explore(const Binned& binned, size_t rows, const MakeObjective& make_objective,
              const std::vector<Draft>& starts, const Exploration& options, Workers& workers);

}  // namespace combitree::consensus
