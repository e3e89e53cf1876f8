#include "consensus/topology/centre.hpp"

#include <cmath>
#include <map>

#include "consensus/topology/builder.hpp"
#include "consensus/weighted.hpp"

namespace combitree::consensus {
namespace {

struct Voter {
  const Tree* tree;
  int32_t index;
  double weight;

  const Node& node() const { return tree->node(index); }
  const CategorySets& sets() const { return tree->parts().sets[node().rule.sets]; }
};
using Voters = std::vector<Voter>;

// Gives the node the voters' value over all their rows, and returns their mean count.
double pool(const Voters& voters, bool own_labels, Builder& builder, int32_t node) {
  double weight = 0, rows = 0;
  for (const Voter& voter : voters) weight += voter.weight;
  for (const Voter& voter : voters) rows += voter.weight / weight * voter.node().count;
  const size_t width = builder.parts.width;
  std::vector<Mean> means(width);
  std::vector<double> votes(width);
  for (const Voter& voter : voters) {
    const double share = voter.weight / weight * (rows > 0 ? voter.node().count / rows : 1);
    for (size_t c = 0; c < width; ++c) means[c].add(voter.tree->value(voter.index)[c], share);
    votes[label_of(*voter.tree, voter.index)] += share;
  }
  for (size_t c = 0; c < width; ++c) builder.value(node)[c] = means[c].value();
  if (own_labels)
    builder.parts.nodes[node].label =
        static_cast<int32_t>(std::max_element(votes.begin(), votes.end()) - votes.begin());
  return rows;
}

Weighted threshold_of(const Voters& voters, const Interval& open) {
  std::vector<Weighted> all, parting;
  for (size_t i = 0; i < voters.size(); ++i) {
    all.push_back({voters[i].node().rule.threshold, voters[i].weight, i});
    if (open.is_parted_by(all.back().value)) parting.push_back(all.back());
  }
  if (!parting.empty()) return quantile(parting, 0.5);
  Weighted median = quantile(all, 0.5);
  // An infinite threshold parts the missing values from the rest. Any other is mirrored inwards.
  if (std::isfinite(median.value))
    median.value =
        open.inner(std::min(std::abs(median.value - open.low), std::abs(median.value - open.high)));
  return median;
}

// The likeliest of left, right and stay. Never Way::refuse: the centre may ask about a feature that
// a row's way down each sample tree does not, and must still answer.
template <class WayOf>
Way elect(const Voters& voters, WayOf way_of) {
  double votes[4] = {};
  for (const Voter& voter : voters) votes[static_cast<int>(way_of(voter))] += voter.weight;
  Way best = Way::stay;
  for (const Way way : {Way::left, Way::right})
    if (votes[static_cast<int>(way)] > votes[static_cast<int>(best)] * (1 + kShareTolerance))
      best = way;
  return best;
}

// How far the voters lean to the left, for each category that any of them lists.
std::map<int32_t, double> leanings(const Voters& voters) {
  std::map<int32_t, double> lean;
  double all_rest = 0;
  for (const Voter& voter : voters) {
    const CategorySets& sets = voter.sets();
    const double rest = (sets.unlisted.rest == Way::left) - (sets.unlisted.rest == Way::right);
    for (const int32_t code : sets.left) lean[code] += voter.weight * (1 - rest);
    for (const int32_t code : sets.right) lean[code] -= voter.weight * (1 + rest);
    all_rest += voter.weight * rest;
  }
  for (auto& entry : lean) entry.second += all_rest;
  return lean;
}

CategorySets sets_of(const Voters& voters, const Builder& builder, int32_t node) {
  const std::map<int32_t, double> lean = leanings(voters);
  if (lean.empty()) return {};
  const int32_t first = lean.begin()->first;
  std::vector<Weighted> open;
  for (const auto& [code, votes] : lean)
    if (builder.admits(node, voters[0].node().rule.feature, code))
      open.push_back({votes, 1, static_cast<size_t>(code)});
  std::stable_sort(open.begin(), open.end(),
                   [](const Weighted& a, const Weighted& b) { return a.value > b.value; });
  size_t left = std::count_if(open.begin(), open.end(),
                              [](const Weighted& code) { return code.value > -kShareTolerance; });
  const bool one_sided = std::all_of(voters.begin(), voters.end(), [](const Voter& voter) {
    return voter.sets().left.empty() || voter.sets().right.empty();
  });
  if (open.size() > 1 && !one_sided) left = std::clamp<size_t>(left, 1, open.size() - 1);
  CategorySets sets;
  for (size_t i = 0; i < open.size(); ++i)
    (i < left ? sets.left : sets.right).push_back(static_cast<int32_t>(open[i].id));
  for (auto* side : {&sets.left, &sets.right}) std::sort(side->begin(), side->end());
  // A split's first category is on its left, even if no row with it can get here.
  if (!sets.right.empty() && sets.right[0] != first &&
      (sets.left.empty() || sets.right[0] < sets.left[0]))
    sets.left.insert(sets.left.begin(), first);
  const Way rest =
      elect(voters, [](const Voter& v) { return v.sets().unlisted.rest.value_or(Way::stay); });
  if (rest != Way::stay) sets.unlisted.rest = rest;
  return sets;
}

void copy_surrogates(const Voter& from, TreeParts& parts, int32_t node) {
  if (from.node().surrogates < 0) return;
  std::vector<Surrogate> surrogates = from.tree->parts().surrogates[from.node().surrogates];
  for (Surrogate& each : surrogates) each.rule = copy_rule(each.rule, *from.tree, parts);
  parts.nodes[node].surrogates = static_cast<int32_t>(parts.surrogates.size());
  parts.surrogates.push_back(std::move(surrogates));
}

void split(const Voters& voters, bool own_labels, Builder& builder, int32_t node) {
  TreeParts& parts = builder.parts;
  Rule rule = voters[0].node().rule;
  size_t model = 0;
  if (rule.sets < 0) {
    const Weighted median = threshold_of(voters, builder.interval(node, rule.feature));
    rule.threshold = median.value;
    model = median.id;
  } else {
    parts.sets.push_back(sets_of(voters, builder, node));
    rule.sets = static_cast<int32_t>(parts.sets.size()) - 1;
  }
  builder.split(node, rule, elect(voters, [](const Voter& v) { return v.node().fallback; }));
  copy_surrogates(voters[model], parts, node);

  double rows[2];
  const int32_t left = parts.nodes[node].left;
  for (const int side : {0, 1}) {
    Voters below = voters;
    for (Voter& voter : below) voter.index = side ? voter.node().right : voter.node().left;
    rows[side] = pool(below, own_labels, builder, left + side);
  }
  if (rows[0] + rows[1] > 0)
    for (const int side : {0, 1})
      parts.nodes[left + side].count = parts.nodes[node].count / (rows[0] + rows[1]) * rows[side];
}

}  // namespace

Tree tree_of(const Paths& paths, const Outline& centre, const std::vector<double>& weights,
             Workers& workers) {
  const Sample& sample = paths.sample();
  const bool own_labels = sample.has_own_labels();
  Builder builder(sample.width(), sample.trees[0]->value(0), 0);
  Voters voters;
  for (size_t t = 0; t < sample.size(); ++t) voters.push_back({sample.trees[t], 0, weights[t]});
  builder.parts.nodes[0].count = pool(voters, own_labels, builder, 0);

  std::map<size_t, int32_t> node_in{{0, 0}};  // By slot.
  for (const int32_t path : centre) {
    workers.check();
    voters.clear();
    for (const auto [tree, node] : paths.holders(path))
      voters.push_back({sample.trees[tree], node, weights[tree]});
    const int32_t node = node_in.at(paths[path].slot);
    split(voters, own_labels, builder, node);
    node_in[slot_below(path, 0)] = builder.parts.nodes[node].left;
    node_in[slot_below(path, 1)] = builder.parts.nodes[node].right;
  }
  return builder.finish();
}

}  // namespace combitree::consensus
