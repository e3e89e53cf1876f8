// A plan is a tree's cuts, with the real rows sent down them, and an option for each leaf.
#pragma once

#include <vector>

#include "selection/problem.hpp"

namespace combitree::selection {

struct Plan {
  Candidate tree;
  std::vector<uint32_t> choices;  // By node.
  double regret = 0, cost = 0;    // Weighted means over its rows.
};

// Gives the tree these rows. Unlike Moves::settle, it keeps a cut that leaves a side empty.
void send_down(Candidate& tree, const Binned& binned, std::vector<Row> rows);

// The rows' weighted regrets, summed for each option, and last their weight.
std::vector<double> sums_of(const Problem& problem, Rows rows);

// Each node takes the option that is best for its rows at this rate; of equals, the cheapest.
Plan plan_of(Candidate tree, const Problem& problem, double rate);

// Drops the cuts that change no row's option, and works out the regret and the cost.
void finish(Plan& plan, const Problem& problem, const Binned& binned);

std::vector<Row> first_rows(size_t count);

}  // namespace combitree::selection
