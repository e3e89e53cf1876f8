#include "consensus/search/rules.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "consensus/weighted.hpp"
#include "data/sorting.hpp"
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

std::vector<Weighted> distinct(const Uses& uses) {
  std::vector<Weighted> levels;
  for (const Row i : ascending_order(uses.values)) {
    if (uses.values[i] == kInfinity) break;
    if (levels.empty() || levels.back().value != uses.values[i])
      levels.push_back({uses.values[i], 0});
    levels.back().weight += uses.weights[i];
  }
  return levels;
}

// The heaviest level from each of at most `most` runs of about equal weight.
std::vector<double> thinned(const std::vector<Weighted>& levels, size_t most) {
  double remaining = 0, filled = 0;
  for (const Weighted& level : levels) remaining += level.weight;
  std::vector<double> kept;
  for (size_t i = 0, heaviest = 0; i < levels.size() && kept.size() < most; ++i) {
    const size_t runs_left = most - kept.size();
    filled += levels[i].weight;
    if (levels[i].weight > levels[heaviest].weight * (1 + 1e-9)) heaviest = i;
    if (levels.size() - i > runs_left &&
        filled + levels[i + 1].weight / 2 <= remaining / static_cast<double>(runs_left))
      continue;
    kept.push_back(levels[heaviest].value);
    remaining -= std::exchange(filled, 0);
    heaviest = i + 1;
  }
  return kept;
}

FeatureBins place(int32_t feature, const Uses& uses) {
  FeatureBins bins{feature, {}, {}};
  std::vector<Weighted> levels = distinct(uses);
  if (!uses.categorical) {
    bins.edges = thinned(levels, kMostBins - 1);
    bins.edges.push_back(kInfinity);
    return bins;
  }
  std::stable_sort(levels.begin(), levels.end(),
                   [](const Weighted& a, const Weighted& b) { return a.weight > b.weight; });
  for (size_t i = 0; i < std::min(levels.size(), kMostBins); ++i)
    bins.categories.push_back(static_cast<int32_t>(levels[i].value));
  std::sort(bins.categories.begin(), bins.categories.end());
  return bins;
}

Cut cut_of(const Tree& tree, const Node& node, const Binned& binned, uint32_t slot) {
  const FeatureBins& bins = binned.bins(slot);
  const bool unplaced_left = node.fallback == Way::left;
  Cut cut{slot};
  if (unplaced_left) cut.send_left(bins.missing_bin());
  if (node.rule.sets < 0 && !bins.is_categorical()) {
    const auto end = std::upper_bound(bins.edges.begin(), bins.edges.end(), node.rule.threshold);
    cut.send_left_below(std::max<size_t>(end - bins.edges.begin(), 1));
  } else if (node.rule.sets >= 0) {
    const CategorySets& sets = tree.parts().sets[node.rule.sets];
    const std::vector<int32_t>& other = unplaced_left ? sets.right : sets.left;
    for (size_t bin = 0; bin < bins.categories.size(); ++bin)
      if (std::binary_search(other.begin(), other.end(), bins.categories[bin]) != unplaced_left)
        cut.send_left(bin);
  }
  return cut;
}

// Categories that no row here has are on neither side. They go with the missing values, and
// those go with most rows if there are none here either.
void set_rule(const Draft& draft, int32_t index, const Binned& binned, TreeParts& parts) {
  const DraftNode& from = draft.nodes[index];
  const FeatureBins& bins = binned.bins(from.cut.slot);
  std::array<bool, kBins> met{};
  for (const Row row : draft.rows_of(index)) met[binned.column(from.cut.slot)[row]] = true;
  Node& node = parts.nodes[index];
  node.rule.feature = bins.feature;
  node.left = from.left;
  node.right = from.right;
  const bool left = met[bins.missing_bin()]
                        ? from.cut.sends_left(bins.missing_bin())
                        : draft.rows_of(from.left).size > draft.rows_of(from.right).size;
  node.fallback = left ? Way::left : Way::right;
  for (size_t bin = 0; bin < bins.edges.size(); ++bin)
    if (from.cut.sends_left(bin)) node.rule.threshold = bins.edges[bin];
  if (!bins.is_categorical()) return;
  node.rule.sets = static_cast<int32_t>(parts.sets.size());
  CategorySets& sets = parts.sets.emplace_back();
  for (size_t bin = 0; bin < bins.categories.size(); ++bin)
    if (met[bin])
      (from.cut.sends_left(bin) ? sets.left : sets.right).push_back(bins.categories[bin]);
  put_first_category_left(node, parts);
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

Draft draft_of(const Tree& tree, const Binned& binned) {
  std::map<int32_t, uint32_t> slot_of;
  for (uint32_t slot = 0; slot < binned.slots(); ++slot) slot_of[binned.bins(slot).feature] = slot;
  Draft draft;
  draft.nodes.resize(tree.size());
  for (size_t i = 0; i < tree.size(); ++i)
    if (const Node& node = tree.node(i); !node.is_leaf() && slot_of.count(node.rule.feature))
      draft.nodes[i] = {cut_of(tree, node, binned, slot_of[node.rule.feature]), node.left,
                        node.right};
  return draft;
}

Tree tree_of(const Draft& draft, const Binned& binned, const std::vector<double>& targets,
             size_t width) {
  TreeParts parts;
  parts.width = width;
  parts.nodes.resize(draft.nodes.size());
  parts.values.resize(draft.nodes.size() * width);
  for (int32_t i = 0; static_cast<size_t>(i) < draft.nodes.size(); ++i) {
    if (!draft.nodes[i].is_leaf()) set_rule(draft, i, binned, parts);
    const Rows rows = draft.rows_of(i);
    const double count = parts.nodes[i].count = static_cast<double>(rows.size);
    std::vector<Mean> means(width);
    for (const Row row : rows)
      for (size_t c = 0; c < width; ++c) means[c].add(targets[row * width + c], 1 / count);
    for (size_t c = 0; c < width; ++c) parts.values[i * width + c] = means[c].value();
  }
  return Tree(std::move(parts)).cut(std::vector<bool>(draft.nodes.size()));
}

}  // namespace combitree::consensus
