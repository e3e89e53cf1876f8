#include "tree/knapsack.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "runtime/memory.hpp"
#include "tree/strength.hpp"

namespace combitree {

Knapsack::Knapsack(std::vector<PossibleSplit> candidates, size_t most_splits, Workers& workers)
    : candidates_(std::move(candidates)), sizes_(2 * candidates_.size() + 1) {
  // An opening can spend only what its ancestors leave.
  std::vector<size_t> budgets(sizes_.size(), most_splits);
  for (size_t i = 0; i < candidates_.size(); ++i)
    budgets[opening_below(i, 0)] = budgets[opening_below(i, 1)] =
        std::max<size_t>(budgets[candidates_[i].opening], 1) - 1;
  for (size_t i = candidates_.size(); i-- > 0;) {
    const size_t opening = candidates_[i].opening;
    sizes_[opening] =
        std::max(sizes_[opening], static_cast<uint32_t>(std::min(reach(i), budgets[opening])));
  }
  size_t entries = 0;
  for (const uint32_t size : sizes_) offsets_.push_back(std::exchange(entries, entries + size + 1));
  require_memory(12.0 * static_cast<double>(entries), "choosing splits for this max_leaves");
  gains_.assign(entries, 0);
  winners_.assign(entries, -1);

  for (size_t i = candidates_.size(); i-- > 0;) {
    const size_t opening = candidates_[i].opening,
                 most = std::min<size_t>(reach(i), sizes_[opening]);
    if (i % 1024 == 1023 || most > 256) workers.check();
    for (size_t splits = 1; splits <= most; ++splits) {
      const double gain = divide(i, splits).gain;
      const size_t at = offsets_[opening] + splits;
      if (winners_[at] >= 0 && gain < gains_[at]) continue;
      gains_[at] = gain;
      winners_[at] = static_cast<int32_t>(i);
    }
  }
}

size_t Knapsack::reach(size_t candidate) const {
  return size_t{1} + sizes_[opening_below(candidate, 0)] + sizes_[opening_below(candidate, 1)];
}

Knapsack::Division Knapsack::divide(size_t candidate, size_t splits) const {
  const size_t left = opening_below(candidate, 0), right = left + 1, rest = splits - 1;
  const size_t least = rest - std::min<size_t>(rest, sizes_[right]);
  Division best{-std::numeric_limits<double>::infinity(), least};
  for (size_t k = least; k <= std::min<size_t>(rest, sizes_[left]); ++k) {
    const double gain = gains_[offsets_[left] + k] + gains_[offsets_[right] + rest - k];
    if (gain > best.gain) best = {gain, k};
  }
  best.gain += candidates_[candidate].gain;
  return best;
}

size_t Knapsack::best_size() const {
  return std::max_element(gains_.data(), gains_.data() + largest() + 1) - gains_.data();
}

std::vector<int32_t> Knapsack::chosen(size_t splits) const {
  std::vector<int32_t> found;
  for (std::vector<std::pair<size_t, size_t>> pending{{0, splits}}; !pending.empty();) {
    const auto [opening, count] = pending.back();
    pending.pop_back();
    if (count == 0) continue;
    const int32_t winner = found.emplace_back(winners_[offsets_[opening] + count]);
    const size_t left = divide(winner, count).left;
    pending.emplace_back(opening_below(winner, 0), left);
    pending.emplace_back(opening_below(winner, 1), count - 1 - left);
  }
  std::sort(found.begin(), found.end());
  for (int32_t& index : found) index = candidates_[index].id;
  return found;
}

std::vector<int32_t> best_choice(std::vector<PossibleSplit> candidates, size_t most_splits,
                                 Workers& workers) {
  if (candidates.size() > most_splits) {
    const Knapsack knapsack(std::move(candidates), most_splits, workers);
    return knapsack.chosen(knapsack.best_size());
  }
  // With room for all, a split stays if it gains together with the best below it.
  std::vector<double> gains(2 * candidates.size() + 1);
  for (size_t i = candidates.size(); i-- > 0;)
    gains[candidates[i].opening] =
        std::max(0.0, candidates[i].gain + gains[opening_below(i, 0)] + gains[opening_below(i, 1)]);
  std::vector<int32_t> ids;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (gains[candidates[i].opening] > 0)
      ids.push_back(candidates[i].id);
    else
      gains[opening_below(i, 0)] = gains[opening_below(i, 1)] = 0;
  }
  return ids;
}

Tree cut_to_size(const Tree& tree, size_t max_leaves, size_t max_depth, Workers& workers) {
  std::vector<PossibleSplit> splits;
  std::vector<size_t> depths;
  const auto offer = [&](int32_t node, size_t opening, size_t depth) {
    if (tree.node(node).is_leaf() || depth > max_depth || depth >= max_leaves) return;
    splits.push_back({opening, strength_of(tree, node), node});
    depths.push_back(depth);
  };
  offer(0, 0, 1);
  for (size_t i = 0; i < splits.size(); ++i) {
    const Node& at = tree.node(splits[i].id);
    offer(at.left, opening_below(i, 0), depths[i] + 1);
    offer(at.right, opening_below(i, 1), depths[i] + 1);
  }
  std::vector<bool> make_leaf(tree.size(), true);
  if (splits.size() < max_leaves) {
    for (const PossibleSplit& split : splits) make_leaf[split.id] = false;
  } else {
    const Knapsack knapsack(std::move(splits), max_leaves - 1, workers);
    for (const int32_t node : knapsack.chosen(knapsack.largest())) make_leaf[node] = false;
  }
  return tree.cut(make_leaf);
}

}  // namespace combitree
