#include "consensus/sample_bins.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "tree/router.hpp"

namespace combitree::consensus {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A feature's thresholds, or its category codes, once for each split that has them.
struct Uses {
  std::vector<double> values, weights;
  bool categorical = false;
  double strength = 0;
};

// The heaviest level from each of at most `most` runs of about equal weight.
std::vector<double> thinned(const std::vector<Level>& levels, size_t most) {
  std::vector<double> kept;
  size_t i = 0;
  for (const size_t end : equal_runs(levels, most)) {
    size_t heaviest = i;
    for (; i < end; ++i)
      if (levels[i].weight > levels[heaviest].weight * (1 + 1e-9)) heaviest = i;
    kept.push_back(levels[heaviest].value);
  }
  return kept;
}

FeatureBins place(int32_t feature, const Uses& uses) {
  FeatureBins bins{feature, {}, {}};
  std::vector<Level> levels = levels_of(uses.values, uses.weights);
  if (uses.categorical) {
    for (const Level& level : levels) bins.categories.push_back(static_cast<int32_t>(level.value));
    return bins;
  }
  if (levels.back().value == kInfinity) levels.pop_back();
  bins.edges = thinned(levels, kMostBins - 1);
  bins.edges.push_back(kInfinity);
  return bins;
}

Cut cut_of(const Tree& tree, const Node& node, const Binned& binned, uint32_t slot) {
  const FeatureBins& bins = binned.bins(slot);
  const bool unplaced_left = node.fallback == Way::left;
  Cut cut{slot};
  if (!bins.is_categorical()) {
    const auto end = std::upper_bound(bins.edges.begin(), bins.edges.end(), node.rule.threshold);
    cut.last_left = static_cast<Bin>(std::max<ptrdiff_t>(end - bins.edges.begin(), 1) - 1);
    cut.also_left = unplaced_left ? bins.missing_bin() : 0;
    return cut;
  }
  std::vector<uint8_t> left(bins.size(), unplaced_left);
  if (node.rule.sets >= 0) {
    const CategorySets& sets = tree.parts().sets[node.rule.sets];
    const std::vector<int32_t>& other = unplaced_left ? sets.right : sets.left;
    for (size_t bin = 0; bin < bins.categories.size(); ++bin)
      left[bin] ^= std::binary_search(other.begin(), other.end(), bins.categories[bin]);
  }
  cut.categories = std::make_shared<const std::vector<uint8_t>>(std::move(left));
  return cut;
}

}  // namespace

Splitting splitting_of(const Sample& sample, size_t most_features, Workers& workers) {
  const std::vector<int32_t> features = features_of(sample.trees);
  std::vector<Uses> uses(features.empty() ? 0 : features.back() + 1);
  for (size_t t = 0; t < sample.size(); ++t) {
    workers.check();
    const Tree& tree = *sample.trees[t];
    for (size_t i = 0; i < tree.size(); ++i) {
      const Node& node = tree.node(i);
      if (node.is_leaf()) continue;
      Uses& of = uses[node.rule.feature];
      of.categorical = node.rule.sets >= 0;
      of.strength += sample.weights[t] * strength_of(tree, i);
      if (of.categorical)
        for (const auto* side :
             {&tree.parts().sets[node.rule.sets].left, &tree.parts().sets[node.rule.sets].right})
          of.values.insert(of.values.end(), side->begin(), side->end());
      else
        of.values.push_back(node.rule.threshold);
      of.weights.resize(of.values.size(),
                        sample.weights[t] * (node.count + 1) / (tree.node(0).count + 1));
    }
  }
  std::vector<int32_t> used;
  for (const int32_t feature : features)
    if (!uses[feature].values.empty()) used.push_back(feature);
  std::stable_sort(used.begin(), used.end(),
                   [&](int32_t a, int32_t b) { return uses[a].strength > uses[b].strength; });
  used.resize(std::min(used.size(), most_features));
  Splitting splitting{std::vector<FeatureBins>(used.size()), {}};
  for (const int32_t feature : used) splitting.strengths.push_back(uses[feature].strength);
  workers.run(used.size(),
              [&](size_t i, size_t) { splitting.bins[i] = place(used[i], uses[used[i]]); });
  return splitting;
}

Candidate candidate_of(const Tree& tree, const Binned& binned) {
  std::map<int32_t, uint32_t> slot_of;
  for (uint32_t slot = 0; slot < binned.slots(); ++slot) slot_of[binned.bins(slot).feature] = slot;
  Candidate candidate;
  candidate.nodes.resize(tree.size());
  for (size_t i = 0; i < tree.size(); ++i)
    if (const Node& node = tree.node(i); !node.is_leaf() && slot_of.count(node.rule.feature))
      candidate.nodes[i] = {cut_of(tree, node, binned, slot_of[node.rule.feature]), node.left,
                            node.right};
  return candidate;
}

}  // namespace combitree::consensus
