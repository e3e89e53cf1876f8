// Maximum likelihood under the Mallows model, P(tree) = e^(-tau d(tree, centre)) / normaliser.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "consensus/mallows/normaliser.hpp"

namespace combitree::consensus {

struct MallowsOptions {
  TreeSpace space;
  std::optional<double> radius;  // Sum the normaliser only over trees this near the centre.
  size_t max_leaves = kUnlimited;
};

struct MallowsFit {
  Outline centre;
  double mean_distance = 0, tau = 0, log_normaliser = 0;

  double log_probability(double distance) const {
    return log_kernel(tau, distance) - log_normaliser;
  }
  // Per tree.
  double log_likelihood() const { return log_probability(mean_distance); }
  // Where tau is 0 all centres are equally likely, and the nearer one wins.
  bool beats(const MallowsFit& other) const;
};

// Steepest ascent, adding or deleting one split a step. One per thread.
class Ascent {
 public:
  Ascent(const Shares& shares, const MallowsOptions& options, Workers& workers)
      : shares_(shares), options_(options), workers_(workers) {}

  // The centre with its own best tau: where the model's mean distance equals the sample's.
  MallowsFit fit(Outline centre, double guess = 1);

  // Stops at a peak, or at a centre that an earlier climb passed through.
  MallowsFit climb(Outline start);

 private:
  struct Move {
    double promise;
    int32_t path;  // Added if the centre lacks it, and else deleted.
  };
  std::vector<Move> moves_from(const MallowsFit& at) const;
  int32_t best_path_in(size_t opening) const;

  const Shares& shares_;
  const MallowsOptions& options_;
  Workers& workers_;
  std::set<Outline> visited_;
  size_t remembered_ = 0;
  std::map<Shape, Counts> counts_;
};

// The best climb from every sample tree, and from the nearest centre of each small size.
MallowsFit likeliest_centre(const Paths& paths, const MallowsOptions& options, Workers& workers);

}  // namespace combitree::consensus
