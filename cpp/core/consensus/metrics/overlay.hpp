// A centre laid over each sample tree. Distances and support follow from it.
#pragma once

#include <vector>

#include "consensus/metrics/leaf_rows.hpp"
#include "consensus/metrics/paths.hpp"

namespace combitree::consensus {

// But for `distances`, each is (the sample's trees, the centre's nodes).
struct Overlay {
  std::vector<double> distances;   // By topology; or on rows, by matching if they are unweighted.
  std::vector<double> thresholds;  // Of the tree's likest split on the node's feature; else NaN.
  // By paths: 1 if the tree has the node's path, and its values do not move the opposite way there.
  std::vector<uint8_t> holds{};
  // On the rows that end at the node: the tree's mean value, with a third axis for the width, and
  // the weighted sum of its squared gaps to that.
  std::vector<double> means{}, scatter{};
};

Overlay overlay_of(const Tree& centre, const Paths& paths);

// `centre` is numbered depth first, and `ends` has its node for each row. Weights must be positive.
Overlay overlay_of(const Tree& centre, const int32_t* ends, const Sample& sample,
                   const Table& table, Weights weights, Workers& workers);

}  // namespace combitree::consensus
