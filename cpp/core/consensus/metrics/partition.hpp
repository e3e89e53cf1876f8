// The partition metric: the mean, over rows, of the squared gap between two trees' values.
#pragma once

#include <vector>

#include "consensus/sample.hpp"
#include "tree/router.hpp"

namespace combitree::consensus {

// How many of a node's values need reading: one where two class shares sum to 1, else all.
size_t free_width(const Trees& trees);

// For each tree, the node that answers for each of its nodes; or nothing, if each answers for
// itself.
using StandIns = std::vector<std::vector<int32_t>>;

// Writes the sample's mean value for each of these rows of the table, (rows, width).
void mean_values(const Sample& sample, const Table& table, Rows rows, Workers& workers, double* out,
                 const StandIns& stand_ins = {});

// Writes the (trees, trees) matrix.
void partition_distances(const Trees& trees, const Table& table, Workers& workers, double* out);

// Each candidate's distance to the sample's mean value. That is its mean distance to the sample's
// trees, less a constant.
std::vector<double> gaps_to_mean(const Trees& candidates, const Sample& sample, const Table& table,
                                 Workers& workers);

}  // namespace combitree::consensus
