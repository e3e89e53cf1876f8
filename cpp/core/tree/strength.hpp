// How much a tree's splits explain, by its own values and counts.
#pragma once

#include "tree/tree.hpp"

namespace combitree {

double squared_gap(const double* a, const double* b, size_t width);

// The fall in squared error that a split gave, per training row of the whole tree.
double strength_of(const Tree& tree, size_t split);
// That of all its splits.
double strength_of(const Tree& tree);

}  // namespace combitree
