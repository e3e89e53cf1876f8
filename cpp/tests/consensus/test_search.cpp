#include <numeric>

#include "check.hpp"
#include "consensus/metrics/matching.hpp"
#include "consensus/sample_bins.hpp"
#include "consensus/trees.hpp"
#include "tree/knapsack.hpp"

namespace combitree::consensus {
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

void check_offers(const Binned& binned, Objective& objective, const std::vector<Row>& rows) {
  const auto gain_of = [&](const Cut& cut) {
    std::vector<Row> sides[2];
    for (const Row row : rows) sides[cut.sends_left(binned.bin(cut.slot, row))].push_back(row);
    return objective.cost(rows) - objective.cost(sides[0]) - objective.cost(sides[1]);
  };
  std::vector<Offer> offers;
  objective.offer(rows, offers);
  CHECK(offers.size() == kFeatures);
  for (const Offer& offer : offers) {
    const size_t missing = binned.bins(offer.cut.slot).missing_bin();
    double best = 0;
    for (size_t end = 1; end <= missing; ++end) {
      Cut cut{offer.cut.slot, static_cast<Bin>(end - 1)};
      best = std::max(best, gain_of(cut));
      cut.also_left = static_cast<Bin>(missing);
      best = std::max(best, gain_of(cut));
    }
    NEAR(offer.gain, best, 1e-4 * best);
    NEAR(gain_of(offer.cut), best, 1e-4 * best);
  }
}

TEST("each objective offers the best cut of every feature, at its true gain") {
  const RandomSample random(7, 30, 1, 150);
  const Sample sample = random.sample();
  Workers workers;
  const Binned binned(random.table, splitting_of(sample, kFeatures, workers).bins, workers);
  std::vector<Row> rows(120);
  std::iota(rows.begin(), rows.end(), Row{30});
  check_offers(binned, *matching_objective(binned, sample, random.table, workers)(), rows);
  for (const size_t width : {1, 3, 4, 8, 20}) {
    std::vector<double> targets(150 * width);
    Random noise(width);
    for (double& target : targets) target = 1e6 + noise.uniform();
    check_offers(binned, *squared_gap_objective(binned, targets, width)(), rows);
  }
}

}  // namespace
}  // namespace combitree::consensus
