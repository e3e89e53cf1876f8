// Makes a Tree from the top down, knowing what each node's ancestors let through to it.
#pragma once

#include <limits>
#include <vector>

#include "tree/tree.hpp"

namespace combitree {

// low < x <= high
struct Interval {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  // True if the threshold leaves neither side empty.
  bool is_parted_by(double threshold) const { return low < threshold && threshold < high; }
  // Such a threshold: halfway, or `step` in from the only finite end.
  double inner(double step) const;
};

class Builder {
 public:
  // Starts with a root that is a leaf.
  Builder(size_t width, const double* value, double count);

  // Gives the leaf two children that copy its value and label. They are numbered consecutively.
  void split(int32_t leaf, Rule rule, Way fallback);

  Interval interval(int32_t node, int32_t feature) const;
  bool admits(int32_t node, int32_t feature, int32_t code) const;
  double* value(int32_t node) { return parts.values.data() + node * parts.width; }
  // Numbered depth first.
  Tree finish();

  TreeParts parts;

 private:
  // Calls visit(split, went left) for each ancestor that splits on the feature.
  template <class Visit>
  void for_each_bound(int32_t node, int32_t feature, Visit visit) const;

  std::vector<int32_t> parents_{-1};
};

}  // namespace combitree
