#include "consensus/mallows/votes.hpp"

#include <cmath>
#include <map>

#include "consensus/tuning.hpp"
#include "consensus/weighted.hpp"

namespace combitree::consensus {
namespace {

constexpr double kLeastLikeness = 1e-9;

// 1 if two splits send the same share of their rows left, falling to about 0 as the shares part.
// Unlike a gap between thresholds, this needs no scale for the feature.
double likeness(const Voter& a, const Voter& b) {
  const auto left_share = [](const Voter& voter) {
    const double left = voter.tree->node(voter.node().left).count;
    return left / (left + voter.tree->node(voter.node().right).count);
  };
  const double gap = std::abs(left_share(a) - left_share(b));
  return std::isnan(gap) ? 1 : std::max(std::pow(1 - gap, tuning::kLikenessPower), kLeastLikeness);
}

// The mean of the thresholds that are like the median one, with outliers pulled in. Its id is the
// median's voter. A voter counts once for each split that it shares from here down, because those
// splits were chosen for the rows that its threshold let through.
Weighted threshold_of(const Voters& voters, const Interval& open) {
  std::vector<Weighted> all, parting;
  for (size_t i = 0; i < voters.size(); ++i) {
    all.push_back({voters[i].node().rule.threshold, voters[i].weight * voters[i].kin, i});
    if (open.is_parted_by(all.back().value)) parting.push_back(all.back());
  }
  Weighted median = quantile(parting.empty() ? all : parting, 0.5);
  if (parting.empty()) {
    // An infinite threshold parts the missing values from the rest. Any other is mirrored inwards.
    if (std::isfinite(median.value))
      median.value = open.inner(
          std::min(std::abs(median.value - open.low), std::abs(median.value - open.high)));
    return median;
  }
  std::vector<Weighted> deviations = parting;
  for (Weighted& each : deviations) each.value = std::abs(each.value - median.value);
  const double reach = tuning::kMostDeviations * quantile(deviations, 0.5).value;
  double total = 0;
  for (Weighted& each : parting)
    total += each.weight *= likeness(voters[each.id], voters[median.id]);
  Mean mean;
  for (const Weighted& each : parting)
    mean.add(std::clamp(each.value, median.value - reach, median.value + reach),
             each.weight / total);
  median.value = mean.value();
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

// How far the voters lean to the left, for each category that any of them lists. As for a
// threshold, a voter counts by its kin: its splits below need the categories that it let through.
std::map<int32_t, double> leanings(const Voters& voters) {
  std::map<int32_t, double> lean;
  double all_rest = 0;
  for (const Voter& voter : voters) {
    const CategorySets& sets = voter.sets();
    const double weight = voter.weight * voter.kin;
    const double rest = (sets.unlisted.rest == Way::left) - (sets.unlisted.rest == Way::right);
    for (const int32_t code : sets.left) lean[code] += weight * (1 - rest);
    for (const int32_t code : sets.right) lean[code] -= weight * (1 + rest);
    all_rest += weight * rest;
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

}  // namespace

bool has_nothing_to_part(const Voters& voters, const Builder& builder, int32_t node) {
  const Rule& rule = voters[0].node().rule;
  if (rule.sets < 0) return false;
  const std::map<int32_t, double> lean = leanings(voters);
  const auto admitted = std::count_if(lean.begin(), lean.end(), [&](const auto& entry) {
    return builder.admits(node, rule.feature, entry.first);
  });
  return admitted < 2 && static_cast<size_t>(admitted) < lean.size();
}

void split_by_vote(Voters& voters, Builder& builder, int32_t node) {
  Rule rule = voters[0].node().rule;
  size_t typical = 0;
  if (rule.sets < 0) {
    const Weighted elected = threshold_of(voters, builder.interval(node, rule.feature));
    rule.threshold = elected.value;
    typical = elected.id;
  } else {
    builder.parts.sets.push_back(sets_of(voters, builder, node));
    rule.sets = static_cast<int32_t>(builder.parts.sets.size()) - 1;
  }
  builder.split(node, rule, elect(voters, [](const Voter& v) { return v.node().fallback; }));
  copy_surrogates(voters[typical], builder.parts, node);
  if (rule.sets < 0)
    for (Voter& voter : voters) voter.weight *= likeness(voter, voters[typical]);
}

}  // namespace combitree::consensus
