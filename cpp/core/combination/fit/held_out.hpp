// A grown tree's losses on rows that it was not grown on. Each node is scored on the rows that pass
// through it, as if it were their leaf, so that every subtree's loss is a sum over nodes.
#pragma once

#include <vector>

#include "combination/fit/fit.hpp"

namespace combitree {

// (nodes, kBlocks)
std::vector<double> node_objectives(const Fit& fit, const Tree& tree, Rows rows);
// (nodes), by the reported loss.
std::vector<double> node_losses(const Fit& fit, const Tree& tree, Rows rows);

}  // namespace combitree
