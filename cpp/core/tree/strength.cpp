#include "tree/strength.hpp"

#include <cmath>

namespace combitree {

double squared_gap(const double* a, const double* b, size_t width) {
  double sum = 0;
  for (size_t c = 0; c < width; ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
  return sum;
}

double strength_of(const Tree& tree, size_t split) {
  const Node& at = tree.node(split);
  const double left = tree.node(at.left).count, right = tree.node(at.right).count;
  if (!(left > 0 && right > 0 && tree.node(0).count > 0)) return 0;
  const double strength = left / (left + right) * (right / tree.node(0).count) *
                          squared_gap(tree.value(at.left), tree.value(at.right), tree.width());
  return std::isfinite(strength) ? strength : 0;
}

double strength_of(const Tree& tree) {
  double sum = 0;
  for (size_t i = 0; i < tree.size(); ++i)
    if (!tree.node(i).is_leaf()) sum += strength_of(tree, i);
  return sum;
}

}  // namespace combitree
