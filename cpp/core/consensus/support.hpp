// A centre's final values, and how it stands to each sample tree.
//
// A sample tree agrees with a split if it makes that split too, and the split brings the centre
// closer to it. Under topology both mean that it has the split's path. Otherwise it must tell the
// two sides apart by the same feature, for most of their rows. Then under partition its values on
// the two sides are nearer the sides' means than their common mean, and under matching it parts
// most of the row pairs that the split parts. These alone hold for nearly any split of a forest.
#pragma once

#include <array>

#include "consensus/options.hpp"

namespace combitree::consensus {

struct Support {
  int32_t node;
  double share = 0;
  std::vector<int32_t> trees{};  // Those that agree.
  // The least, the quartiles and the greatest of their thresholds, if they have any.
  std::optional<std::array<double, 5>> thresholds{};
};

struct Centre {
  Tree tree;
  std::vector<double> distances;  // To each sample tree.
  std::vector<Support> support;   // For each split, depth first.
};

// What a centre keeps, when there is a table that could give it new values and row counts.
enum class Keep { nothing, values, values_and_counts };

// `centre` is numbered depth first. Its values become the observed ones if there is a y, or else
// the sample's means on the table unless it keeps them. `paths` select the topology metric.
Centre describe_centre(const Tree& centre, Keep keep, const Sample& sample, const Paths* paths,
                       Observations observed, Metric metric, Workers& workers);

}  // namespace combitree::consensus
