// The Mallows model about a given centre: its normaliser, and exact draws.
#pragma once

#include "consensus/mallows/normaliser.hpp"
#include "runtime/random.hpp"

namespace combitree::consensus {

struct MallowsFeature {
  int32_t feature;
  int32_t categories;  // 0 for a number.
};

class Mallows {
 public:
  // Throws unless `features`, which ascend, include all that the centre splits on.
  Mallows(const Tree& centre, double tau, std::vector<MallowsFeature> features, Topology topology);

  const Moments& moments() const { return sums_.total(); }

  // Splits that the centre lacks get an arbitrary rule that leaves neither side empty, and their
  // parent's value: the model is about outlines only.
  std::vector<Tree> sample(size_t count, uint64_t seed, Workers& workers) const;

 private:
  Shape read_shape();
  Tree draw(Random random, Workers& workers) const;
  size_t place_of(int32_t feature) const;

  Tree centre_;
  double tau_;
  std::vector<MallowsFeature> features_;
  TreeSpace space_;
  std::vector<int32_t> split_of_;  // By the centre's node: its place in the shape, or -1.
  Sums<AtTau> sums_;
};

}  // namespace combitree::consensus
