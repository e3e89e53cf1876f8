// Sums of e^(-tau d) over all trees on p features up to depth D, in time linear in the centre.
//
//   free(r)   = 1 + p e^(-tau a_r) free(r + 1)^2           below a leaf of the centre
//   astray(r) = 1 + (p - 1) e^(-tau a_r) free(r + 1)^2     no split, or another feature
//   sum(s)    = e^(-tau W_s) astray(r) + sum(left) sum(right)
//
// free(D + 1) is 1, and W_s is the weight of split s and all below it. The recursion is written
// once, over an algebra of sets of trees: Moments at one tau, or Counts by distance.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "consensus/metrics/paths.hpp"

namespace combitree::consensus {

struct TreeSpace {
  // Beyond this, log free(1) is so large that its rounding error swamps a likelihood.
  static constexpr size_t kDeepest = 30;

  size_t features;
  Topology topology;
};

// A centre's splits, parents first. The sums do not depend on its features.
struct ShapeSplit {
  uint32_t depth;
  std::array<int32_t, 2> children{-1, -1};

  bool operator<(const ShapeSplit& other) const { return children < other.children; }
};
using Shape = std::vector<ShapeSplit>;

Shape shape_of(const Paths& paths, const Outline& centre);

// A set of trees weighted by e^(-tau d): the log of its mass, and the mean and variance of d.
struct Moments {
  double log_mass, mean, variance;
};

struct AtTau {
  using Value = Moments;
  double tau;

  Value term(double count, double distance) const;
  Value times(const Value& a, const Value& b) const;
  Value plus(const Value& a, const Value& b) const;
};

struct Shell {
  double distance, log_count;
};
using Counts = std::vector<Shell>;  // Ascending by distance.

struct WithinRadius {
  using Value = Counts;
  double radius;
  Workers& workers;

  Value term(double count, double distance) const;
  Value times(const Value& a, const Value& b) const;
  Value plus(const Value& a, const Value& b) const;
};

Moments moments_of(const Counts& counts, double tau);

template <class Algebra>
class Sums {
 public:
  using Value = typename Algebra::Value;

  Sums(const TreeSpace& space, const Shape& shape, const Algebra& algebra) {
    const size_t deepest = space.topology.max_depth;
    const auto features = static_cast<double>(space.features);
    const Value one = algebra.term(1, 0);
    free_.assign(deepest + 2, one);
    astray_.assign(deepest + 2, one);
    for (size_t r = deepest; r >= 1; --r) {
      const Value both = algebra.times(free_[r + 1], free_[r + 1]);
      const auto leaf_or_one_of = [&](double count) {
        return algebra.plus(one,
                            algebra.times(algebra.term(count, space.topology.weight(r)), both));
      };
      free_[r] = leaf_or_one_of(features);
      astray_[r] = leaf_or_one_of(features - 1);
    }
    sums_.resize(shape.size());
    weights_.resize(shape.size());
    for (size_t s = shape.size(); s-- > 0;) {
      const auto& [r, children] = shape[s];
      weights_[s] = space.topology.weight(r) + weight(children[0]) + weight(children[1]);
      sums_[s] = algebra.plus(algebra.times(algebra.term(1, weights_[s]), astray_[r]),
                              algebra.times(at(children[0], r + 1), at(children[1], r + 1)));
    }
  }

  const Value& total() const { return at(sums_.empty() ? -1 : 0, 1); }
  // The sum for the place of `split`, or of a leaf (-1), at that depth.
  const Value& at(int32_t split, size_t depth) const {
    return split < 0 ? free_[depth] : sums_[split];
  }
  const Value& astray(size_t depth) const { return astray_[depth]; }
  double weight(int32_t split) const { return split < 0 ? 0 : weights_[split]; }

 private:
  std::vector<Value> free_, astray_, sums_;
  std::vector<double> weights_;
};

// log(e^a + e^b)
double log_add(double a, double b);

// -tau d, where an infinite tau costs nothing at distance 0.
inline double log_kernel(double tau, double distance) { return distance > 0 ? -tau * distance : 0; }

}  // namespace combitree::consensus
