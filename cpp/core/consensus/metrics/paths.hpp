// The topology metric.
//
// path     names a split by the feature and side of each ancestor, then its own feature.
// holder   a sample tree's split with that name.
// outline  the paths of one tree, ascending, so that parents come first.
//
// Two trees are as far apart as the depth weights of the paths that only one of them has.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "consensus/sample.hpp"
#include "runtime/workers.hpp"
#include "tree/knapsack.hpp"

namespace combitree::consensus {

struct Topology {
  std::vector<double> depth_weights{1};  // From the root down. The last stands for all below.
  size_t max_depth = kUnlimited;         // Deeper splits are ignored. The root has depth 1.

  double weight(size_t depth) const {
    return depth_weights[std::min(depth, depth_weights.size()) - 1];
  }
};

using Outline = std::vector<int32_t>;

template <class T>
struct Span {
  const T *first, *last;

  const T* begin() const { return first; }
  const T* end() const { return last; }
  size_t size() const { return last - first; }
};

// Every path of a sample. Paths are the candidates of knapsack.hpp, and ascend by opening.
class Paths {
 public:
  struct Path {
    uint32_t opening, depth;
    int32_t feature;
    uint32_t first_holder;
  };
  struct Holder {
    int32_t tree, node;
  };

  Paths(const Sample& sample, Topology topology, Workers& workers);

  const Sample& sample() const { return sample_; }
  const Topology& topology() const { return topology_; }
  size_t size() const { return paths_.size(); }
  const Path& operator[](size_t path) const { return paths_[path]; }
  double weight(size_t path) const { return topology_.weight(paths_[path].depth); }
  // Ascending by tree.
  Span<Holder> holders(size_t path) const;
  // The paths in an opening are [first_in(opening), first_in(opening + 1)).
  int32_t first_in(size_t opening) const { return first_in_[opening]; }
  const Outline& outline(size_t tree) const { return outlines_[tree]; }
  // The features that the paths use, ascending.
  std::vector<int32_t> features() const;

  // Any tree's splits, matched with these paths.
  struct Match {
    std::vector<int32_t> path_of;  // By node; -1 for a leaf, or a split that no sample tree has.
    Outline outline;
    double unmatched = 0;  // The weight of those splits.
  };
  Match match(const Tree& tree) const;

  // Writes the distance from a tree to each sample tree.
  void distances_from(const Outline& outline, double unmatched, double* out) const;

 private:
  void fill_slot(std::vector<Holder>& splits, uint32_t depth);
  double weight_of(const Outline& outline) const;

  const Sample& sample_;
  Topology topology_;
  std::vector<Path> paths_;
  std::vector<Holder> holders_;
  std::vector<int32_t> first_in_;
  std::vector<Outline> outlines_;
  std::vector<double> tree_weights_;  // Of each outline.

  friend class Shares;
};

// How much of a weighted sample holds each path.
class Shares {
 public:
  // `weights` has one entry a tree, and sums to 1.
  Shares(const Paths& paths, const std::vector<double>& weights);

  const Paths& paths() const { return paths_; }
  double operator[](size_t path) const { return shares_[path]; }
  // How far the mean distance falls when the centre takes this path.
  double gain(size_t path) const { return paths_.weight(path) * (2 * shares_[path] - 1); }
  double mean_distance(const Outline& centre) const;

 private:
  const Paths& paths_;
  std::vector<double> shares_;
  double mean_weight_ = 0;
};

// The centre of least mean distance with at most `max_leaves`. With `fill` it has exactly that
// many, or as many as the sample's paths allow.
Outline nearest_outline(const Shares& shares, size_t max_leaves, bool fill, Workers& workers);

// Writes the (trees, trees) matrix.
void topology_distances(const Paths& paths, Workers& workers, double* out);

}  // namespace combitree::consensus
