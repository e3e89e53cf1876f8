#include "consensus/search/draft.hpp"

#include <cmath>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

#include "consensus/knapsack.hpp"
#include "runtime/random.hpp"

namespace combitree::consensus {
namespace {

constexpr size_t kKeptOffers = 8;
constexpr double kRouteEffort = 2.5, kNodeEffort = 300;

}  // namespace

std::vector<int32_t> Draft::subtree(int32_t top) const {
  std::vector<int32_t> found{top};
  for (size_t i = 0; i < found.size(); ++i)
    if (const DraftNode& at = nodes[found[i]]; !at.is_leaf())
      found.insert(found.end(), {at.left, at.right});
  return found;
}

double Draft::cost(int32_t top) const {
  double sum = 0;
  for (const int32_t node : subtree(top))
    if (nodes[node].is_leaf()) sum += nodes[node].cost;
  return sum;
}

void Draft::split(int32_t node, const Cut& cut) {
  nodes[node].cut = cut;
  nodes[node].left = static_cast<int32_t>(nodes.size());
  nodes[node].right = nodes[node].left + 1;
  nodes.resize(nodes.size() + 2);
}

void Draft::graft(int32_t node, const Draft& from, int32_t top) {
  for (std::vector<std::pair<int32_t, int32_t>> pending{{node, top}}; !pending.empty();) {
    const auto [to, source] = pending.back();
    pending.pop_back();
    const DraftNode& model = from.nodes[source];
    if (model.is_leaf()) continue;
    split(to, model.cut);
    pending.insert(pending.end(), {{nodes[to].left, model.left}, {nodes[to].right, model.right}});
  }
}

void Draft::compact() {
  std::vector<DraftNode> kept{nodes[0]};
  for (size_t i = 0; i < kept.size(); ++i) {
    if (kept[i].is_leaf()) continue;
    for (const auto side : {&DraftNode::left, &DraftNode::right})
      kept.push_back(nodes[std::exchange(kept[i].*side, static_cast<int32_t>(kept.size()))]);
  }
  nodes = std::move(kept);
}

Editor::Editor(const Binned& binned, size_t rows, std::unique_ptr<Objective> objective,
               SearchLimits limits, Workers& workers)
    : binned_(binned),
      objective_(std::move(objective)),
      effort_(objective_->effort()),
      limits_(limits),
      workers_(workers),
      row_keys_(rows),
      spare_(rows),
      misfits_(rows) {
  Random random(0);
  for (uint64_t& key : row_keys_) key = random.bits();
  tolerance_ = 1e-10 * std::abs(start({}).cost());
}

Draft Editor::start(Draft cuts, std::vector<Row> rows) {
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

size_t Editor::divide(const Cut& cut, Row* rows, size_t count) {
  spent_ += kNodeEffort + kRouteEffort * static_cast<double>(count);
  const uint8_t* bins = binned_.column(cut.slot);
  return partition_rows(rows, count, spare_.data(),
                        [&](Row row) { return cut.sends_left(bins[row]); });
}

void Editor::settle(Draft& draft, int32_t top) {
  for (std::vector<int32_t> pending{top}; !pending.empty();) {
    const int32_t index = pending.back();
    DraftNode& at = draft.nodes[index];
    const Rows rows = draft.rows_of(index);
    if (at.depth > limits_.max_depth) at.left = at.right = -1;
    const size_t left = at.is_leaf() ? 0 : divide(at.cut, &draft.rows[at.begin], rows.size);
    if (!at.is_leaf() && (left == 0 || left == rows.size)) {
      const DraftNode heir = draft.nodes[left ? at.left : at.right];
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
    DraftNode &first = draft.nodes[at.left], &second = draft.nodes[at.right];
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

const std::vector<Offer>& Editor::offers(const Draft& draft, int32_t node) {
  Known& known =
      known_.try_emplace(draft.nodes[node].key, Known{draft.nodes[node].cost}).first->second;
  if (std::exchange(known.scanned, true)) return known.offers;
  workers_.check();
  const Rows rows = draft.rows_of(node);
  std::vector<Offer> all;
  if (rows.size > 1) objective_->offer(rows, all);
  spent_ += effort_.fixed + effort_.offer * static_cast<double>(rows.size);
  // Slots that part the rows alike differ in gain by rounding alone. The earlier slot wins.
  for (Offer& offer : all) offer.gain -= 1e-6 * std::abs(offer.gain) * std::log1p(offer.cut.slot);
  std::stable_sort(all.begin(), all.end(),
                   [](const Offer& a, const Offer& b) { return a.gain > b.gain; });
  for (const Offer& offer : all)
    if (known.offers.size() < kKeptOffers && std::isfinite(offer.gain))
      known.offers.push_back(offer);
  return known.offers;
}

void Editor::grow(Draft& draft, int32_t top, size_t splits) {
  if (splits == 0) return;
  std::priority_queue<std::pair<double, int32_t>> open;
  const auto consider = [&](int32_t node) {
    if (!draft.nodes[node].is_leaf() || draft.nodes[node].depth > limits_.max_depth) return;
    if (const auto& found = offers(draft, node); !found.empty() && found[0].gain > tolerance_)
      open.emplace(found[0].gain, node);
  };
  for (const int32_t node : draft.subtree(top)) consider(node);
  while (!open.empty()) {
    const int32_t node = open.top().second;
    open.pop();
    draft.split(node, offers(draft, node)[0].cut);
    settle(draft, node);
    if (--splits == 0) return;
    consider(draft.nodes[node].left);
    consider(draft.nodes[node].right);
  }
}

void Editor::trim(Draft& draft, int32_t top, size_t leaves) {
  std::vector<Candidate> splits;
  const auto consider = [&](int32_t node, size_t slot) {
    const DraftNode& at = draft.nodes[node];
    if (at.is_leaf()) return;
    const double gain = at.cost - draft.nodes[at.left].cost - draft.nodes[at.right].cost;
    splits.push_back({slot, gain - tolerance_, node});
  };
  consider(top, 0);
  for (size_t i = 0; i < splits.size(); ++i) {
    const DraftNode& at = draft.nodes[splits[i].id];
    consider(at.left, slot_below(i, 0));
    consider(at.right, slot_below(i, 1));
  }
  spent_ += kNodeEffort * static_cast<double>(splits.size() + 1);
  std::vector<bool> kept(draft.nodes.size());
  for (const int32_t node : best_choice(splits, leaves - 1, workers_)) kept[node] = true;
  for (const Candidate& split : splits)
    if (!kept[split.id]) draft.nodes[split.id].left = draft.nodes[split.id].right = -1;
  if (top == 0) draft.compact();
}

void Editor::ascend(Draft& draft, double until) {
  grow(draft, 0, limits_.max_leaves - std::min(draft.leaves(), limits_.max_leaves));
  trim(draft, 0, limits_.max_leaves);
  while (spent_ < until) {
    const double before = draft.cost();
    shift(draft, 0);
    grow(draft, 0, limits_.max_leaves + 2 - draft.leaves());
    trim(draft, 0, limits_.max_leaves);
    if (draft.cost() >= before - tolerance_) return;
  }
}

}  // namespace combitree::consensus
