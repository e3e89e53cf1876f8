// Moving a split with its subtrees held. Each row then has one cost on the left and one on the
// right, so the best cut comes from a histogram of their difference, however many the classes.
#include <cmath>
#include <utility>

#include "search/moves.hpp"

namespace combitree {
namespace {

struct Scanner {
  const float* misfits;  // By bin: the cost of going left, less that of going right.

  bool weight(Bin bin) const { return misfits[bin] != 0; }
  std::vector<double> sums(const Bin* order, size_t count) const {
    std::vector<double> found(count);
    for (size_t i = 0; i < count; ++i) found[i] = misfits[order[i]];
    return found;
  }
  BestPrefix best(const Bin* order, size_t first, size_t count) const {
    BestPrefix found;
    double gain = 0;
    for (size_t i = 0; i + 1 < count; ++i)
      if ((gain -= misfits[order[i]]) > found.gain && i >= first) found = {gain, i};
    return found;
  }
};

}  // namespace

// For the rows at `top`, and for visitors sent down from there.
void Moves::add_misfits(const Candidate& tree, int32_t top, Rows visitors, float sign) {
  struct Visit {
    int32_t node;
    size_t begin, count;
  };
  visitors_.assign(visitors.begin(), visitors.end());
  for (std::vector<Visit> pending{{top, 0, visitors.size}}; !pending.empty();) {
    const auto [node, begin, count] = pending.back();
    pending.pop_back();
    Row* rows = visitors_.data() + begin;
    if (const CandidateNode& at = tree.nodes[node]; at.is_leaf()) {
      objective_->add_misfits(tree.rows_of(node), {rows, count}, sign, misfits_.data());
      spent_ += effort_.cost * static_cast<double>(count + 2 * tree.rows_of(node).size);
    } else {
      const size_t left = divide(at.cut, rows, count);
      pending.insert(pending.end(),
                     {{at.left, begin, left}, {at.right, begin + left, count - left}});
    }
  }
}

Offer Moves::best_move(Rows rows) {
  Offer best;
  gathered_.resize(rows.size);
  for (size_t i = 0; i < rows.size; ++i) gathered_[i] = misfits_[rows[i]];
  for (const HistogramLayout& layout : layouts_) {
    sums_.assign(layout.size(), 0);
    layout.add(rows, gathered_.data(), 0, layout.slots().size(), sums_.data());
    layout.complete(sums_.data());
    for (size_t i = 0; i < layout.slots().size(); ++i) {
      Offer offer = best_cut(binned_, layout.slots()[i], Scanner{&sums_[layout.start(i)]}, order_);
      if (offer.gain - 1e-5 * std::abs(offer.gain) > best.gain) best = std::move(offer);
    }
    spent_ += 0.5 * static_cast<double>(rows.size * layout.slots().size()) +
              2.5 * static_cast<double>(layout.size());
  }
  return best;
}

void Moves::move_splits(Candidate& tree, int32_t top) {
  for (std::vector<int32_t> pending{top}; !pending.empty();) {
    const int32_t node = pending.back();
    pending.pop_back();
    const CandidateNode at = tree.nodes[node];
    if (at.is_leaf()) continue;
    workers_.check();
    const Rows rows = tree.rows_of(node);
    Offer best;
    if (tree.nodes[at.left].is_leaf() && tree.nodes[at.right].is_leaf()) {
      if (const auto& found = offers(tree, node); !found.empty()) best = found[0];
      best.gain -= (at.cost - tree.cost(node));
    } else {
      for (const Row row : rows) misfits_[row] = 0;
      add_misfits(tree, at.left, tree.rows_of(at.right), 1);
      add_misfits(tree, at.right, tree.rows_of(at.left), -1);
      best = best_move(rows);
      double held = 0;
      for (const Row row : tree.rows_of(at.left)) held -= misfits_[row];
      best.gain -= held + 1e-5 * std::abs(held);
    }
    if (best.gain > tolerance_) {
      // The gain is an estimate: the leaves change with their rows.
      const double before = tree.cost(node);
      std::vector<std::pair<int32_t, CandidateNode>> nodes;
      for (const int32_t below : tree.subtree(node)) nodes.emplace_back(below, tree.nodes[below]);
      const std::vector<Row> order(rows.begin(), rows.end());
      spent_ += 5 * static_cast<double>(nodes.size());
      tree.nodes[node].cut = best.cut;
      settle(tree, node);
      if (tree.cost(node) >= before - tolerance_) {
        for (const auto& [index, old] : nodes) tree.nodes[index] = old;
        std::copy(order.begin(), order.end(), tree.rows.begin() + at.begin);
      }
    }
    if (const CandidateNode& now = tree.nodes[node]; !now.is_leaf())
      pending.insert(pending.end(), {now.right, now.left});
  }
}

}  // namespace combitree
