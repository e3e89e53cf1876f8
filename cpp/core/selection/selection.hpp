// A small tree that chooses one option for each region, to lose least, and within a budget if any.
#pragma once

#include <optional>
#include <vector>

#include "selection/validation.hpp"

namespace combitree::selection {

struct PathPoint {
  double cost, regret;
  size_t leaves;
};

struct Selection {
  Tree tree;  // A leaf's values are 1 for its option and 0 for the rest.
  Verdict verdict;
  // If the prices differ: trees from the cheapest to the best, which no cheaper one beats.
  std::vector<PathPoint> path;
};

// The cheapest option's price must be 0, and no budget below it.
Selection fit_selection(const Problem& problem, const Table& table, std::optional<double> budget,
                        const Options& options, Workers& workers);

}  // namespace combitree::selection
