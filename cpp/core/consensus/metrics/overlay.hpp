// A centre laid over each sample tree, on the rows of a table. One pass gives all that a fit
// reports under the partition and matching metrics.
#pragma once

#include <vector>

#include "consensus/metrics/leaf_rows.hpp"

namespace combitree::consensus {

// One sample tree, seen through the centre's nodes. Vectors go by the centre's node.
struct Overlay {
  std::vector<double> means;      // (nodes, width): the tree's mean value on the node's rows.
  std::vector<double> votes;      // (nodes, width): its share of each label there, if asked for.
  double scatter = 0;             // Its squared gaps to its own mean, where the rows end.
  std::vector<double> end_means;  // As `means`, for only the rows that end at the node.
  double matching = 0;            // Its matching distance to the centre.
  // True if most of the row pairs that the split parts are apart in the tree too.
  std::vector<bool> parts_pairs;
  // True if, for most of the split's rows, the tree parts the two sides by the same feature.
  std::vector<bool> uses_feature;
  // Of its split on the same feature that divides the node's rows most alike; else NaN.
  std::vector<double> thresholds;
};

// The rows of a table in a centre that is numbered depth first.
struct Regions {
  Regions(const Tree& centre, const Table& table, Workers& workers);

  LeafRows leaf_rows;
  std::vector<double> rows;   // By node: those that reach it.
  std::vector<size_t> after;  // By node: the first node after its subtree.
};

std::vector<Overlay> overlays_of(const Tree& centre, const Regions& regions, const Sample& sample,
                                 const Table& table, Workers& workers);

// From values summed where the rows end, to means over all the rows that reach each node.
void average(const Tree& centre, const Regions& regions, std::vector<double>& sums);

}  // namespace combitree::consensus
