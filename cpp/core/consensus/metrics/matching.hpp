// The matching metric: the share of row pairs that end together in exactly one of two trees.
#pragma once

#include "consensus/metrics/leaf_rows.hpp"
#include "search/objective.hpp"

namespace combitree::consensus {

// From the pairs that end together in one tree, in the other, and in both.
double matching_distance(uint64_t one, uint64_t other, uint64_t both, size_t rows);

// Writes the (some, others) matrix. Memory grows with `some` only. Pass one list twice to compare
// it with itself, at half the cost.
void matching_distances(const Trees& some, const Trees& others, const Table& table,
                        Workers& workers, double* out);

// For each pair of rows, the share of the sample that parts them less the share that does not.
MakeObjective matching_objective(const Binned& binned, const Sample& sample, const Table& table,
                                 Workers& workers);

}  // namespace combitree::consensus
