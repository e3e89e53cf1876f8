#include "tree/knapsack.hpp"

#include "check.hpp"
#include "runtime/random.hpp"

namespace combitree {
namespace {

// The most gain from `splits` candidates, by trying every subset.
double best_subset(const std::vector<PossibleSplit>& candidates, size_t splits) {
  double best = -1e9;
  for (size_t subset = 0; subset < size_t{1} << candidates.size(); ++subset) {
    std::vector<bool> open(2 * candidates.size() + 1);
    open[0] = true;
    double gain = 0;
    size_t count = 0;
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (!(subset >> i & 1)) continue;
      gain += open[candidates[i].opening] ? candidates[i].gain : -1e10;
      open[candidates[i].opening] = false;
      open[opening_below(i, 0)] = open[opening_below(i, 1)] = true;
      ++count;
    }
    if (count == splits) best = std::max(best, gain);
  }
  return best;
}

TEST("the knapsack finds the best tree of every size") {
  Workers workers;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::vector<PossibleSplit> candidates;
    for (int32_t i = 0; i < 11; ++i)
      candidates.push_back({random.below(2 * i + 1), random.uniform() - 0.6, i});
    const Knapsack knapsack(candidates, 6, workers);
    for (size_t splits = 0; splits <= knapsack.largest(); ++splits) {
      double gain = 0;
      for (const int32_t id : knapsack.chosen(splits)) gain += candidates[id].gain;
      NEAR(gain, best_subset(candidates, splits), 1e-12);
    }
  }
}

}  // namespace
}  // namespace combitree
