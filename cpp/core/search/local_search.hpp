// Steepest ascent from many starts, then shaken out of its local optima.
#pragma once

#include <map>

#include "search/moves.hpp"

namespace combitree {

struct SearchOptions {
  SearchLimits limits;
  double effort;  // In the units of Objective::Effort.
  uint64_t seed = 0;
};

// For each slot, the least cost met among the trees whose root cuts it.
using RootCosts = std::map<uint32_t, double>;

// The best candidate found from the greedy tree and from `starts`, whose rows are not yet sent
// down.
Candidate local_search(const Binned& binned, size_t rows, const MakeObjective& make_objective,
                       const std::vector<Candidate>& starts, const SearchOptions& options,
                       Workers& workers, RootCosts* roots = nullptr);

}  // namespace combitree
