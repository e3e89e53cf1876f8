// Chooses the tree's size, and whether synthetic rows help, on held-out folds.
#pragma once

#include <vector>

#include "selection/lessons.hpp"

namespace combitree::selection {

struct Verdict {
  bool synthetic = false;
  size_t leaves = 1;
  // For each size tried, the held-out mean regret, without any price.
  std::vector<size_t> sizes;
  std::vector<double> regrets;
};

Verdict validate(const Problem& problem, const Lessons& lessons, double rate,
                 const Options& options, Workers& workers);

}  // namespace combitree::selection
