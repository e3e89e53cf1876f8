#include "consensus/mallows/normaliser.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace combitree::consensus {
namespace {

constexpr double kNothing = -std::numeric_limits<double>::infinity();
constexpr size_t kMostShells = 2000;
// The same depth weights, added in another order, must give the same distance.
constexpr double kSlack = 1 + 1e-9;

Counts merged(Counts shells) {
  std::stable_sort(shells.begin(), shells.end(),
                   [](const Shell& a, const Shell& b) { return a.distance < b.distance; });
  Counts distinct;
  for (const Shell& shell : shells) {
    if (distinct.empty() || shell.distance > distinct.back().distance * kSlack)
      distinct.push_back(shell);
    else
      distinct.back().log_count = log_add(distinct.back().log_count, shell.log_count);
  }
  if (distinct.size() > kMostShells)
    throw std::invalid_argument(
        "radius takes in over 2000 different distances; use a smaller one, or radius=None, which "
        "is exact and quicker");
  return distinct;
}

}  // namespace

double log_add(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kNothing ? a : a + std::log1p(std::exp(b - a));
}

Shape shape_of(const Paths& paths, const Outline& centre) {
  Shape shape;
  shape.reserve(centre.size());
  size_t parent = 0;  // Paths ascend by opening, so their parents ascend too.
  for (const int32_t path : centre) {
    if (const size_t opening = paths[path].opening; opening > 0) {
      while (static_cast<size_t>(centre[parent]) != owner_of(opening)) ++parent;
      shape[parent].children[side_of_opening(opening)] = static_cast<int32_t>(shape.size());
    }
    shape.push_back({paths[path].depth});
  }
  return shape;
}

Moments AtTau::term(double count, double distance) const {
  if (count <= 0) return {kNothing, 0, 0};
  return {(count == 1 ? 0 : std::log(count)) + log_kernel(tau, distance), distance, 0};
}

Moments AtTau::times(const Moments& a, const Moments& b) const {
  return {a.log_mass + b.log_mass, a.mean + b.mean, a.variance + b.variance};
}

Moments AtTau::plus(const Moments& a, const Moments& b) const {
  if (a.log_mass < b.log_mass) return plus(b, a);
  if (b.log_mass == kNothing) return a;
  const double odds = std::exp(b.log_mass - a.log_mass), share = odds / (1 + odds);
  const double gap = b.mean - a.mean;
  return {a.log_mass + std::log1p(odds), a.mean + share * gap,
          (1 - share) * (a.variance + share * gap * gap) + share * b.variance};
}

Counts WithinRadius::term(double count, double distance) const {
  if (count <= 0 || distance > radius * kSlack) return {};
  return {{distance, std::log(count)}};
}

Counts WithinRadius::times(const Counts& a, const Counts& b) const {
  workers.check();
  Counts product;
  for (const Shell& x : a)
    for (const Shell& y : b)
      if (x.distance + y.distance <= radius * kSlack)
        product.push_back({x.distance + y.distance, x.log_count + y.log_count});
  return merged(std::move(product));
}

Counts WithinRadius::plus(const Counts& a, const Counts& b) const {
  Counts both = a;
  both.insert(both.end(), b.begin(), b.end());
  return merged(std::move(both));
}

Moments moments_of(const Counts& counts, double tau) {
  Moments sum{kNothing, 0, 0};
  for (const auto& [distance, log_count] : counts)
    sum = AtTau{tau}.plus(sum, {log_count + log_kernel(tau, distance), distance, 0});
  return sum;
}

}  // namespace combitree::consensus
