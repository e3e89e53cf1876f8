#include "search/local_search.hpp"

#include <cmath>
#include <utility>

#include "runtime/random.hpp"
#include "search/tuning.hpp"

namespace combitree {
namespace {

using namespace search_tuning;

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
      const double shaken = trial.cost();
      moves.move_splits(trial, top);
      // Sweeps go on while another gain like the last would make up the deficit.
      for (double before = shaken; before - trial.cost() > moves.tolerance() &&
                                   trial.cost() - (before - trial.cost()) < best.cost();) {
        before = trial.cost();
        moves.move_splits(trial, top);
      }
      moves.grow(trial, 0, limits_.max_leaves + 1 - std::min(trial.leaves(), limits_.max_leaves));
      moves.trim(trial, 0, limits_.max_leaves);
      note(trial);
      if (trial.cost() >= best.cost() - moves.tolerance()) continue;
      best = std::move(trial);
      failures = 0;
    }
    moves.ascend(best, until + effort / 4);
    note(best);
  }

  // Splits the bare root by the slot of that rank, or past the last, by one at a random threshold.
  void force_root(size_t rank) {
    const std::vector<Offer>& offers = moves.offers(best, 0);
    if (offers.empty() || limits_.max_leaves < 2) return;
    Cut cut = offers[rank % offers.size()].cut;
    if (const FeatureBins& bins = binned_.bins(cut.slot);
        rank >= offers.size() && !bins.is_categorical()) {
      cut = {cut.slot, binned_.bin(cut.slot, pick(best.rows_of(0)))};
      if (cut.last_left == bins.missing_bin()) return;
    }
    best.split(0, cut);
    moves.settle(best, 0);
  }

  void note(const Candidate& tree) {
    if (tree.nodes[0].is_leaf()) return;
    double& least = roots.try_emplace(tree.nodes[0].cut.slot, tree.cost()).first->second;
    least = std::min(least, tree.cost());
  }

  Moves moves;
  Candidate best;
  RootCosts roots;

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
    const bool promotes = random_.uniform() < kPromote && !below.empty();
    trial.split(top, promotes ? pick(below) : pick(offers).cut);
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

// The first chain starts greedily. Some share the given starts, most promising first, and the rest
// each take another root, which is what ascent and shaking are least able to change.
void begin(Chains& chains, const std::vector<Candidate>& starts, double effort, Workers& workers) {
  const size_t count = chains.size(), sharing = std::min(starts.size(), count / 2);
  std::vector<std::pair<double, size_t>> ranked(starts.size());
  workers.run(count, [&](size_t c, size_t) {
    for (size_t i = c; i < starts.size(); i += count)
      ranked[i] = {chains[c]->moves.start(starts[i]).cost(), i};
  });
  std::sort(ranked.begin(), ranked.end());
  workers.run(count, [&](size_t c, size_t) {
    Chain& chain = *chains[c];
    const bool given = c > 0 && c <= sharing;
    chain.best = chain.moves.start(given ? starts[ranked[c - 1].second] : Candidate{});
    if (c > sharing) chain.force_root(c - sharing);
    chain.moves.ascend(chain.best, chain.moves.spent() + effort / static_cast<double>(count));
    chain.note(chain.best);
  });
  if (sharing > 0) std::swap(chains[0], chains[1]);  // So that a given start wins a tie.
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

// As many chains start as the effort affords. Each round drops the worse half, down to two, and the
// last runs two copies of the best.
Candidate local_search(const Binned& binned, size_t rows, const MakeObjective& make_objective,
                       const std::vector<Candidate>& starts, const SearchOptions& options,
                       Workers& workers, RootCosts* roots) {
  const auto make_chain = [&](size_t c) {
    return std::make_unique<Chain>(
        binned, Moves(binned, rows, make_objective(), options.limits, workers), options, c);
  };
  Chains chains;
  const auto gather = [&] {
    for (size_t c = 0; roots && c < chains.size(); ++c)
      for (const auto& [slot, cost] : chains[c]->roots)
        (*roots)[slot] = std::min(roots->try_emplace(slot, cost).first->second, cost);
  };
  // Growing one large tree may take all the effort. If not, its chain remembers the way.
  Moves& first = chains.emplace_back(make_chain(0))->moves;
  Candidate greedy = first.start({});
  first.ascend(greedy, 0);
  if (first.spent() > options.effort) {
    first.ascend(greedy, 2 * first.spent());
    return greedy;
  }
  const double affordable = options.effort / (kGreedyTreesPerChain * first.spent() + 1);
  chains.resize(static_cast<size_t>(std::clamp<double>(affordable, 2, kMostChains)) / 2 * 2);
  workers.run(chains.size(), [&](size_t c, size_t) {
    if (!chains[c]) chains[c] = make_chain(c);
  });
  begin(chains, starts, kStartsShare * options.effort, workers);
  const double share = (1 - kStartsShare) / kRounds;
  for (size_t round = 1; round <= kRounds; ++round) {
    put_best_first(chains);
    gather();
    chains.resize(std::max<size_t>(chains.size() / 4 * 2, 2));
    if (round == kRounds) chains[1]->best = chains[0]->best;
    workers.run(chains.size(), [&](size_t c, size_t) {
      chains[c]->run(share * options.effort / static_cast<double>(chains.size()));
    });
  }
  put_best_first(chains);
  gather();
  return std::move(chains[0]->best);
}

}  // namespace combitree
