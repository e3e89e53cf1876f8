#include "search/moves.hpp"

#include <cmath>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

#include "runtime/random.hpp"
#include "search/tuning.hpp"
#include "tree/knapsack.hpp"

namespace combitree {

using namespace search_tuning;

Moves::Moves(const Binned& binned, size_t rows, std::unique_ptr<Objective> objective,
             SearchLimits limits, Workers& workers)
    : binned_(binned),
      objective_(std::move(objective)),
      effort_(objective_->effort()),
      limits_(limits),
      workers_(workers),
      row_keys_(rows),
      spare_(rows),
      misfits_(rows),
      layouts_(HistogramLayout::in_batches(binned, {}, 1, kCachedNumbers)) {
  Random random(0);
  for (uint64_t& key : row_keys_) key = random.bits();
  tolerance_ = 1e-10 * std::abs(start({}).cost());
}

Candidate Moves::start(Candidate cuts, std::vector<Row> rows) {
  if (rows.empty()) {
    rows.resize(row_keys_.size());
    std::iota(rows.begin(), rows.end(), Row{0});
  }
  cuts.rows = std::move(rows);
  cuts.nodes[0].end = static_cast<Row>(cuts.rows.size());
  cuts.nodes[0].key = 0;
  for (const Row row : cuts.rows) cuts.nodes[0].key += row_keys_[row];
  settle(cuts, 0);
  return cuts;
}

size_t Moves::divide(const Cut& cut, Row* rows, size_t count) {
  spent_ += kNodeEffort + kRouteEffort * static_cast<double>(count);
  return with_sides(cut, binned_, [&](auto goes_left) {
    return partition_rows(rows, count, spare_.data(), goes_left);
  });
}

void Moves::settle(Candidate& tree, int32_t top) {
  for (std::vector<int32_t> pending{top}; !pending.empty();) {
    const int32_t index = pending.back();
    CandidateNode& at = tree.nodes[index];
    const Rows rows = tree.rows_of(index);
    if (at.depth > limits_.max_depth) at.left = at.right = -1;
    const size_t left = at.is_leaf() ? 0 : divide(at.cut, &tree.rows[at.begin], rows.size);
    if (!at.is_leaf() && !(limits_.least.is_met_by(rows.part(0, left)) &&
                           limits_.least.is_met_by(rows.part(left, rows.size)))) {
      const CandidateNode heir = tree.nodes[2 * left > rows.size ? at.left : at.right];
      std::tie(at.cut, at.left, at.right) = std::tie(heir.cut, heir.left, heir.right);
      continue;
    }
    pending.pop_back();
    const auto [known, is_new] = known_.try_emplace(at.key, Known{0});
    if (is_new) {
      workers_.check();
      known->second.cost = objective_->cost(rows);
      spent_ += effort_.cost * static_cast<double>(rows.size);
    }
    at.cost = known->second.cost;
    if (at.is_leaf()) continue;
    CandidateNode &first = tree.nodes[at.left], &second = tree.nodes[at.right];
    first.depth = second.depth = at.depth + 1;
    first.begin = at.begin;
    first.end = second.begin = at.begin + static_cast<Row>(left);
    second.end = at.end;
    first.key = 0;
    for (const Row row : rows.part(0, left)) first.key += row_keys_[row];
    second.key = at.key - first.key;
    pending.insert(pending.end(), {at.right, at.left});
  }
}

bool Moves::allows(const Cut& cut, Rows rows) const {
  const LeastLeaf least = limits_.least;
  if (least.rows == 1 && least.real >= row_keys_.size()) return true;
  return with_sides(cut, binned_, [&](auto goes_left) {
    size_t sides[2] = {};
    for (const Row row : rows) {
      sides[goes_left(row)] += row < least.real;
      if (std::min(sides[0], sides[1]) >= least.rows) return true;
    }
    return false;
  });
}

const std::vector<Offer>& Moves::offers(const Candidate& tree, int32_t node) {
  Known& known =
      known_.try_emplace(tree.nodes[node].key, Known{tree.nodes[node].cost}).first->second;
  if (std::exchange(known.scanned, true)) return known.offers;
  workers_.check();
  const Rows rows = tree.rows_of(node);
  std::vector<Offer> all;
  if (rows.size > 1) objective_->offer(rows, all);
  spent_ += effort_.fixed + effort_.offer * static_cast<double>(rows.size);
  // Slots that part the rows alike differ in gain by rounding alone. The earlier slot wins.
  for (Offer& offer : all) offer.gain -= 1e-6 * std::abs(offer.gain) * std::log1p(offer.cut.slot);
  std::stable_sort(all.begin(), all.end(),
                   [](const Offer& a, const Offer& b) { return a.gain > b.gain; });
  for (const Offer& offer : all)
    if (known.offers.size() < kKeptOffers && std::isfinite(offer.gain) && allows(offer.cut, rows))
      known.offers.push_back(offer);
  return known.offers;
}

void Moves::grow(Candidate& tree, int32_t top, size_t splits) {
  if (splits == 0) return;
  std::priority_queue<std::pair<double, int32_t>> open;
  const auto consider = [&](int32_t node) {
    if (!tree.nodes[node].is_leaf() || tree.nodes[node].depth > limits_.max_depth) return;
    if (const auto& found = offers(tree, node); !found.empty() && found[0].gain > tolerance_)
      open.emplace(found[0].gain, node);
  };
  for (const int32_t node : tree.subtree(top)) consider(node);
  while (!open.empty()) {
    const int32_t node = open.top().second;
    open.pop();
    tree.split(node, offers(tree, node)[0].cut);
    settle(tree, node);
    if (--splits == 0) return;
    consider(tree.nodes[node].left);
    consider(tree.nodes[node].right);
  }
}

void Moves::trim(Candidate& tree, int32_t top, size_t leaves) {
  std::vector<PossibleSplit> splits;
  const auto consider = [&](int32_t node, size_t slot) {
    const CandidateNode& at = tree.nodes[node];
    if (at.is_leaf()) return;
    const double gain = at.cost - tree.nodes[at.left].cost - tree.nodes[at.right].cost;
    splits.push_back({slot, gain - tolerance_, node});
  };
  consider(top, 0);
  for (size_t i = 0; i < splits.size(); ++i) {
    const CandidateNode& at = tree.nodes[splits[i].id];
    consider(at.left, opening_below(i, 0));
    consider(at.right, opening_below(i, 1));
  }
  spent_ += kNodeEffort * static_cast<double>(splits.size() + 1);
  std::vector<bool> kept(tree.nodes.size());
  for (const int32_t node : best_choice(splits, leaves - 1, workers_)) kept[node] = true;
  for (const PossibleSplit& split : splits)
    if (!kept[split.id]) tree.nodes[split.id].left = tree.nodes[split.id].right = -1;
  if (top == 0) tree.compact();
}

void Moves::ascend(Candidate& tree, double until) {
  grow(tree, 0, limits_.max_leaves - std::min(tree.leaves(), limits_.max_leaves));
  trim(tree, 0, limits_.max_leaves);
  while (spent_ < until) {
    const double before = tree.cost();
    move_splits(tree, 0);
    grow(tree, 0, limits_.max_leaves + 2 - tree.leaves());
    trim(tree, 0, limits_.max_leaves);
    if (tree.cost() >= before - tolerance_) return;
  }
}

}  // namespace combitree
