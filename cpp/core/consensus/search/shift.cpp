// Moving a split with its subtrees held. Each row then has one cost on the left and one on the
// right, so the best cut comes from a histogram of their difference, however many the classes.
#include <cmath>
#include <utility>

#include "consensus/search/draft.hpp"

namespace combitree::consensus {
namespace {

constexpr size_t kSlotsAtOnce = 32;

struct Scanner {
  const float* misfits;  // By bin: the cost of going left, less that of going right.

  bool rows(size_t bin) const { return misfits[bin] != 0; }
  double key(size_t bin) const { return misfits[bin]; }
  void gains(const uint8_t* order, size_t count, double* out) const {
    double gain = 0;
    for (size_t i = 0; i < count; ++i) out[i] = gain -= misfits[order[i]];
  }
};

}  // namespace

// For the rows at `top`, and for visitors sent down from there.
void Editor::add_misfits(const Draft& draft, int32_t top, Rows visitors, float sign) {
  struct Visit {
    int32_t node;
    size_t begin, count;
  };
  visitors_.assign(visitors.begin(), visitors.end());
  for (std::vector<Visit> pending{{top, 0, visitors.size}}; !pending.empty();) {
    const auto [node, begin, count] = pending.back();
    pending.pop_back();
    Row* rows = visitors_.data() + begin;
    if (const DraftNode& at = draft.nodes[node]; at.is_leaf()) {
      objective_->add_misfits(draft.rows_of(node), {rows, count}, sign, misfits_.data());
      spent_ += effort_.cost * static_cast<double>(count + 2 * draft.rows_of(node).size);
    } else {
      const size_t left = divide(at.cut, rows, count);
      pending.insert(pending.end(),
                     {{at.left, begin, left}, {at.right, begin + left, count - left}});
    }
  }
}

Offer Editor::best_shift(Rows rows) {
  Offer best;
  for (size_t first = 0; first < binned_.slots(); first += kSlotsAtOnce) {
    const size_t slots = std::min(kSlotsAtOnce, binned_.slots() - first);
    sums_.assign(slots * kBins, 0);
    float* sums = sums_.data();
    for (const Row row : rows) {
      const uint8_t* bins = binned_.row(row) + first;
      const float misfit = misfits_[row];
      for (size_t i = 0; i < slots; ++i) sums[i * kBins + bins[i]] += misfit;
    }
    for (size_t i = 0; i < slots; ++i) {
      const Offer offer = best_cut(binned_, first + i, Scanner{sums + i * kBins});
      if (offer.gain - 1e-5 * std::abs(offer.gain) > best.gain) best = offer;
      spent_ += 0.5 * static_cast<double>(rows.size) +
                2.5 * static_cast<double>(binned_.bins(first + i).size());
    }
  }
  return best;
}

void Editor::shift(Draft& draft, int32_t top) {
  for (std::vector<int32_t> pending{top}; !pending.empty();) {
    const int32_t node = pending.back();
    pending.pop_back();
    const DraftNode at = draft.nodes[node];
    if (at.is_leaf()) continue;
    workers_.check();
    const Rows rows = draft.rows_of(node);
    Offer best;
    if (draft.nodes[at.left].is_leaf() && draft.nodes[at.right].is_leaf()) {
      if (const auto& found = offers(draft, node); !found.empty()) best = found[0];
      best.gain -= (at.cost - draft.cost(node));
    } else {
      for (const Row row : rows) misfits_[row] = 0;
      add_misfits(draft, at.left, draft.rows_of(at.right), 1);
      add_misfits(draft, at.right, draft.rows_of(at.left), -1);
      best = best_shift(rows);
      double held = 0;
      for (const Row row : draft.rows_of(at.left)) held -= misfits_[row];
      best.gain -= held + 1e-5 * std::abs(held);
    }
    if (best.gain > tolerance_) {
      // The gain is an estimate: the leaves change with their rows.
      const double before = draft.cost(node);
      std::vector<std::pair<int32_t, DraftNode>> nodes;
      for (const int32_t below : draft.subtree(node)) nodes.emplace_back(below, draft.nodes[below]);
      const std::vector<Row> order(rows.begin(), rows.end());
      spent_ += 5 * static_cast<double>(nodes.size());
      draft.nodes[node].cut = best.cut;
      settle(draft, node);
      if (draft.cost(node) >= before - tolerance_) {
        for (const auto& [index, old] : nodes) draft.nodes[index] = old;
        std::copy(order.begin(), order.end(), draft.rows.begin() + at.begin);
      }
    }
    if (const DraftNode& now = draft.nodes[node]; !now.is_leaf())
      pending.insert(pending.end(), {now.right, now.left});
  }
}

}  // namespace combitree::consensus
