// Makes the most of a budget. A rate alone reaches only the corners of the trade between loss and
// cost, and a budget usually lies between two.
#pragma once

#include "selection/plan.hpp"

namespace combitree::selection {

// The plan with its leaves' options chosen afresh, and a few cuts moved or added, to lose least on
// the real rows within the budget. `rate` is about that at which the budget is met.
Plan within_budget(const Plan& plan, double budget, double rate, const Problem& problem,
                   const Binned& binned, const Options& options, Workers& workers);

// The plan with each threshold in turn moved to its best place within the budget.
Plan with_thresholds_moved(Plan plan, double budget, const Problem& problem, const Binned& binned,
                           const Options& options, Workers& workers);

}  // namespace combitree::selection
