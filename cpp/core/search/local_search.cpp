#include "search/local_search.hpp"

#include <cmath>
#include <utility>

#include "runtime/random.hpp"

namespace combitree {
namespace {

constexpr size_t kChains = 4, kRounds = 3, kFewLeaves = 64;
constexpr double kStartsShare = 0.1;  // Of the effort, for ascents from sample trees.
constexpr size_t kPatience = 8;       // Failed shakes in a row, per leaf, that end a round.
constexpr double kNearMiss = 0.01;    // A trial this little behind gets a second sweep.
// The chances that a shake lifts a cut from below, draws a threshold at random, and keeps the old
// subtree on both sides of the new cut.
constexpr double kPromote = 0.35, kRandomThreshold = 0.3, kGraft = 0.3;

// One line of search. It keeps its moves, and so its memory, from round to round.
class Chain {
 public:
  Chain(const Binned& binned, Moves moves, const SearchOptions& options, size_t index)
      : moves(std::move(moves)),
        binned_(binned),
        limits_(options.limits),
        random_(options.seed, index) {}

  void run(double effort) {
    const double until = moves.spent() + effort;
    const size_t patience = kPatience * best.leaves();
    for (size_t failures = 0; moves.spent() < until && failures < patience; ++failures) {
      const std::vector<int32_t> nodes = best.subtree();
      int32_t top = pick(nodes);
      for (int again = 0; again < 4 && best.nodes[top].is_leaf(); ++again) top = pick(nodes);
      Candidate trial = best;
      if (!shake(trial, top)) continue;
      moves.move_splits(trial, top);
      if (trial.cost() < best.cost() + kNearMiss * std::abs(best.cost(top)))
        moves.move_splits(trial, top);
      moves.grow(trial, 0, limits_.max_leaves + 1 - std::min(trial.leaves(), limits_.max_leaves));
      moves.trim(trial, 0, limits_.max_leaves);
      if (trial.cost() >= best.cost() - moves.tolerance()) continue;
      best = std::move(trial);
      failures = 0;
    }
    moves.ascend(best, until + effort / 4);
  }

  Moves moves;
  Candidate best;

 private:
  template <class Items, class Item = std::decay_t<decltype(Items()[0])>>
  Item pick(const Items& items) {
    return items[random_.below(items.end() - items.begin())];
  }

  // Gives `top` another cut, and rebuilds below it to about the same size.
  bool shake(Candidate& trial, int32_t top) {
    const std::vector<Offer>& offers = moves.offers(best, top);
    if (offers.empty() || best.nodes[top].depth > limits_.max_depth) return false;
    std::vector<Cut> below;
    for (const int32_t node : best.subtree(top))
      if (node != top && !best.nodes[node].is_leaf()) below.push_back(best.nodes[node].cut);
    const double kind = random_.uniform();
    const bool promotes = kind < kPromote && !below.empty();
    Cut cut = promotes ? pick(below) : pick(offers).cut;
    if (kind > 1 - kRandomThreshold && !binned_.bins(cut.slot).is_categorical()) {
      cut = {cut.slot, binned_.bin(cut.slot, pick(best.rows_of(top)))};
      if (cut.last_left == binned_.bins(cut.slot).missing_bin()) return false;
    }
    trial.split(top, cut);
    const size_t leaves = std::max<size_t>(best.leaves(top), 2);
    if (promotes || random_.uniform() < kGraft) {
      for (const int32_t side : {trial.nodes[top].left, trial.nodes[top].right})
        trial.graft(side, best, top);
      moves.settle(trial, top);
      moves.trim(trial, top, leaves);
    } else {
      moves.settle(trial, top);
    }
    moves.grow(trial, top, leaves - std::min(leaves, trial.leaves(top)));
    return true;
  }

  const Binned& binned_;
  SearchLimits limits_;
  Random random_;
};

using Chains = std::vector<std::unique_ptr<Chain>>;

// The last chain starts greedily. The others share the sample trees, most promising first.
void begin(Chains& chains, const std::vector<Candidate>& starts, double effort, Workers& workers) {
  std::vector<std::pair<double, size_t>> ranked(starts.size());
  workers.run(kChains, [&](size_t c, size_t) {
    for (size_t i = c; i < starts.size(); i += kChains)
      ranked[i] = {chains[c]->moves.start(starts[i]).cost(), i};
  });
  std::sort(ranked.begin(), ranked.end());
  workers.run(kChains, [&](size_t c, size_t) {
    Moves& moves = chains[c]->moves;
    const double until = moves.spent() + effort / kChains;
    for (size_t i = c; i == c || (i < ranked.size() && moves.spent() < until); i += kChains - 1) {
      const bool greedy = c + 1 == kChains || i >= ranked.size();
      Candidate tree = moves.start(greedy ? Candidate{} : starts[ranked[i].second]);
      moves.ascend(tree, until);
      if (i == c || tree.cost() < chains[c]->best.cost() - moves.tolerance())
        chains[c]->best = std::move(tree);
      if (greedy) break;
    }
  });
}

// By insertion, so that chains within rounding error of each other keep their order.
void put_best_first(Chains& chains) {
  const double tolerance = chains[0]->moves.tolerance();
  for (size_t c = 1; c < chains.size(); ++c)
    for (size_t at = c; at > 0 && chains[at]->best.cost() < chains[at - 1]->best.cost() - tolerance;
         --at)
      std::swap(chains[at], chains[at - 1]);
}

}  // namespace

// All the chains run the first round, the best two the next, and two copies of the best the last.
Candidate local_search(const Binned& binned, size_t rows, const MakeObjective& make_objective,
                       const std::vector<Candidate>& starts, const SearchOptions& options,
                       Workers& workers) {
  const auto make_chain = [&](size_t c) {
    return std::make_unique<Chain>(
        binned, Moves(binned, rows, make_objective(), options.limits, workers), options, c);
  };
  Chains chains(kChains);
  if (options.limits.max_leaves > kFewLeaves) {
    // Growing one large tree may take all the effort. If not, its chain remembers the way.
    Moves& moves = (chains.back() = make_chain(kChains - 1))->moves;
    Candidate greedy = moves.start({});
    moves.ascend(greedy, 0);
    if (moves.spent() > options.effort) {
      moves.ascend(greedy, 2 * moves.spent());
      return greedy;
    }
  }
  workers.run(kChains, [&](size_t c, size_t) {
    if (!chains[c]) chains[c] = make_chain(c);
  });
  begin(chains, starts, kStartsShare * options.effort, workers);
  for (size_t round = 1; round <= kRounds; ++round) {
    if (round > 1) chains.resize(2);
    if (round == kRounds) chains[1]->best = chains[0]->best;
    workers.run(chains.size(), [&](size_t c, size_t) {
      chains[c]->run(options.effort / static_cast<double>(kRounds * chains.size()));
    });
    put_best_first(chains);
  }
  return std::move(chains[0]->best);
}

}  // namespace combitree
