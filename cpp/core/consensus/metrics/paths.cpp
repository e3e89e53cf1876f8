#include "consensus/metrics/paths.hpp"

#include <stdexcept>
#include <utility>

#include "runtime/memory.hpp"

namespace combitree::consensus {

Paths::Paths(const Sample& sample, Topology topology, Workers& workers)
    : sample_(sample), topology_(std::move(topology)), outlines_(sample.size()) {
  if (topology_.depth_weights.empty()) throw std::invalid_argument("depth_weights is empty");
  const size_t most_each = (size_t{1} << std::min<size_t>(topology_.max_depth, 31)) - 1;
  size_t most = 0;
  for (const Tree* tree : sample.trees) most += std::min(tree->n_leaves() - 1, most_each);
  require_memory(48.0 * static_cast<double>(most), "indexing the splits of these trees");
  if (most >= kUnlimited) throw std::invalid_argument("the trees have over 2^31 - 2 splits");
  holders_.reserve(most);

  std::vector<Holder> splits;
  const auto offer = [&](int32_t tree, int32_t node) {
    if (!sample.trees[tree]->node(node).is_leaf()) splits.push_back({tree, node});
  };
  if (topology_.max_depth > 0)
    for (size_t t = 0; t < sample.size(); ++t) offer(static_cast<int32_t>(t), 0);
  fill_slot(splits, 1);
  for (size_t path = 0; path < size(); ++path) {
    if (path % 1024 == 0) workers.check();
    for (const auto child : {&Node::left, &Node::right}) {
      if (paths_[path].depth < topology_.max_depth)
        for (const auto [tree, node] : holders(path))
          offer(tree, sample.trees[tree]->node(node).*child);
      fill_slot(splits, paths_[path].depth + 1);
    }
  }
  first_in_.push_back(static_cast<int32_t>(size()));
  for (const Outline& outline : outlines_) tree_weights_.push_back(weight_of(outline));
}

// Makes the next opening's paths from its splits, and empties `splits`.
void Paths::fill_slot(std::vector<Holder>& splits, uint32_t depth) {
  const auto opening = static_cast<uint32_t>(first_in_.size());
  first_in_.push_back(static_cast<int32_t>(size()));
  const auto feature_of = [&](Holder h) {
    return sample_.trees[h.tree]->node(h.node).rule.feature;
  };
  std::sort(splits.begin(), splits.end(), [&](Holder a, Holder b) {
    return std::pair(feature_of(a), a.tree) < std::pair(feature_of(b), b.tree);
  });
  for (size_t i = 0; i < splits.size(); ++i) {
    const int32_t feature = feature_of(splits[i]);
    if (i == 0 || feature != paths_.back().feature)
      paths_.push_back({opening, depth, feature, static_cast<uint32_t>(holders_.size())});
    holders_.push_back(splits[i]);
    outlines_[splits[i].tree].push_back(static_cast<int32_t>(size()) - 1);
  }
  splits.clear();
}

Span<Paths::Holder> Paths::holders(size_t path) const {
  const size_t last = path + 1 < size() ? paths_[path + 1].first_holder : holders_.size();
  return {holders_.data() + paths_[path].first_holder, holders_.data() + last};
}

std::vector<int32_t> Paths::features() const {
  std::vector<int32_t> features;
  for (const Path& path : paths_) features.push_back(path.feature);
  std::sort(features.begin(), features.end());
  features.erase(std::unique(features.begin(), features.end()), features.end());
  return features;
}

double Paths::weight_of(const Outline& outline) const {
  double sum = 0;
  for (const int32_t path : outline) sum += weight(path);
  return sum;
}

Paths::Match Paths::match(const Tree& tree) const {
  constexpr size_t kNoSlot = ~size_t{0};
  Match found{std::vector<int32_t>(tree.size(), -1), {}, 0};
  std::vector<size_t> openings(tree.size(), kNoSlot), depths(tree.size(), 1);
  openings[0] = 0;
  for (size_t i = 0; i < tree.size(); ++i) {
    const Node& at = tree.node(i);
    if (at.is_leaf()) continue;
    depths[at.left] = depths[at.right] = depths[i] + 1;
    if (openings[i] != kNoSlot)
      for (int32_t path = first_in(openings[i]); path < first_in(openings[i] + 1); ++path)
        if (paths_[path].feature == at.rule.feature) found.path_of[i] = path;
    if (const int32_t path = found.path_of[i]; path >= 0) {
      found.outline.push_back(path);
      openings[at.left] = opening_below(path, 0);
      openings[at.right] = opening_below(path, 1);
    } else if (depths[i] <= topology_.max_depth) {
      found.unmatched += topology_.weight(depths[i]);
    }
  }
  std::sort(found.outline.begin(), found.outline.end());
  return found;
}

// Every sum runs over ascending paths, so equal outlines are exactly 0 apart.
void Paths::distances_from(const Outline& outline, double unmatched, double* out) const {
  std::fill_n(out, sample_.size(), 0.0);
  for (const int32_t path : outline) {
    const double shared = weight(path);
    for (const Holder& holder : holders(path)) out[holder.tree] += shared;
  }
  const double own = weight_of(outline);
  for (size_t t = 0; t < sample_.size(); ++t)
    out[t] = (own - out[t]) + (tree_weights_[t] - out[t]) + unmatched;
}

Shares::Shares(const Paths& paths, const std::vector<double>& weights)
    : paths_(paths), shares_(paths.size()) {
  for (size_t path = 0; path < paths.size(); ++path)
    for (const auto& holder : paths.holders(path)) shares_[path] += weights[holder.tree];
  for (size_t t = 0; t < weights.size(); ++t) mean_weight_ += weights[t] * paths.tree_weights_[t];
}

double Shares::mean_distance(const Outline& centre) const {
  double distance = mean_weight_;
  for (const int32_t path : centre) distance -= gain(path);
  return distance > 4 * kShareTolerance * mean_weight_ ? distance : 0;
}

Outline nearest_outline(const Shares& shares, size_t max_leaves, bool fill, Workers& workers) {
  const Paths& paths = shares.paths();
  const Sample& sample = paths.sample();
  std::vector<PossibleSplit> candidates;
  const auto offer = [&](size_t from, size_t opening) {
    for (int32_t path = paths.first_in(from); path < paths.first_in(from + 1); ++path)
      if (paths[path].depth < max_leaves && (fill || shares[path] > 0.5 + kShareTolerance))
        candidates.push_back({opening, 0, path});
  };
  offer(0, 0);
  double strongest = 0;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (i % 1024 == 0) workers.check();
    const int32_t path = candidates[i].id;
    for (const auto [tree, node] : paths.holders(path))
      candidates[i].gain += sample.weights[tree] * strength_of(*sample.trees[tree], node);
    strongest = std::max(strongest, candidates[i].gain);
    for (const size_t side : {0, 1}) offer(opening_below(path, side), opening_below(i, side));
  }
  if (!fill && candidates.size() < max_leaves) {
    Outline majority;
    for (const PossibleSplit& candidate : candidates) majority.push_back(candidate.id);
    return majority;
  }
  // Equal shares are the rule in a small sample. The split that did more for its trees wins.
  for (PossibleSplit& candidate : candidates)
    candidate.gain =
        shares.gain(candidate.id) +
        (strongest > 0 ? 1e-9 * paths.weight(candidate.id) * candidate.gain / strongest : 0);
  const Knapsack knapsack(std::move(candidates), max_leaves - 1, workers);
  return knapsack.chosen(knapsack.largest());
}

void topology_distances(const Paths& paths, Workers& workers, double* out) {
  const size_t trees = paths.sample().size();
  workers.run(trees, [&](size_t tree, size_t) {
    paths.distances_from(paths.outline(tree), 0, out + tree * trees);
  });
}

}  // namespace combitree::consensus
