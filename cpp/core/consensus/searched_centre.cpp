#include "consensus/searched_centre.hpp"

#include <algorithm>

#include "consensus/metrics/matching.hpp"
#include "consensus/sample_bins.hpp"
#include "consensus/search_target.hpp"
#include "consensus/tuning.hpp"
#include "search/local_search.hpp"
#include "search/search_rows.hpp"
#include "tree/knapsack.hpp"
#include "tree/router.hpp"

namespace combitree::consensus {
namespace {

using namespace tuning;

size_t allowance(size_t least, size_t per_leaf, size_t leaves) {
  return std::max(least, std::min(kUnlimited / per_leaf, leaves) * per_leaf);
}

// The sample trees that explain most of their own training rows, cut to size.
std::vector<Candidate> starts_of(const Sample& sample, const Binned& binned, SearchLimits limits,
                                 Workers& workers) {
  std::vector<std::pair<double, size_t>> ranked(sample.size());
  workers.run(sample.size(),
              [&](size_t t, size_t) { ranked[t] = {-strength_of(*sample.trees[t]), t}; });
  std::sort(ranked.begin(), ranked.end());
  const auto is_copy = [](const auto& a, const auto& b) {
    return a.first < 0 && a.first == b.first;
  };
  ranked.erase(std::unique(ranked.begin(), ranked.end(), is_copy), ranked.end());
  std::vector<Candidate> starts(std::min(kMostStarts, ranked.size()));
  workers.run(starts.size(), [&](size_t i, size_t) {
    const Tree& tree = *sample.trees[ranked[i].second];
    starts[i] =
        candidate_of(cut_to_size(tree, limits.max_leaves, limits.max_depth, workers), binned);
  });
  return starts;
}

MakeObjective gap_objective(const Binned& binned, const Teacher& teacher,
                            std::vector<double> targets, Weights weights, LeastLeaf least) {
  if (!teacher.classifies || teacher.width != 2)
    return squared_gap_objective(binned, targets, teacher.width, weights, least);
  // Two shares sum to one, so the first tells all.
  for (size_t row = 0; row < targets.size() / 2; ++row) targets[row] = targets[2 * row];
  targets.resize(targets.size() / 2);
  return squared_gap_objective(binned, targets, 1, weights, least);
}

// A model shows no thresholds, so its bins lie at quantiles. A feature's strength is what its best
// cuts would gain in the nodes of a small greedy tree.
Splitting splitting_by_gains(const Teacher& teacher, const Table& table, Weights weights,
                             size_t most_features, Workers& workers) {
  const std::vector<Row> rows = spread_through(table.rows, std::min(table.rows, kPartitionRows), 0);
  const Binned binned(table, place_bins(table, rows, weights, {kMostBins}, workers), workers);
  const std::vector<double> answers(teacher.answers, teacher.answers + table.rows * teacher.width);
  Moves moves(binned, table.rows, gap_objective(binned, teacher, answers, weights, {})(), {},
              workers);
  Candidate scout = moves.start({}, rows);
  moves.grow(scout, 0, kScoutLeaves - 1);
  std::vector<Offer> offers;
  for (const int32_t node : scout.subtree()) moves.objective().offer(scout.rows_of(node), offers);
  std::vector<std::pair<double, size_t>> ranked(binned.slots());
  for (size_t slot = 0; slot < ranked.size(); ++slot) ranked[slot].second = slot;
  for (const Offer& offer : offers) ranked[offer.cut.slot].first -= std::max(offer.gain, 0.0);
  std::sort(ranked.begin(), ranked.end());
  ranked.resize(std::min(ranked.size(), most_features));
  Splitting splitting;
  for (const auto& [loss, slot] : ranked) {
    splitting.bins.push_back(binned.bins(slot));
    splitting.strengths.push_back(-loss);
  }
  return splitting;
}

std::map<int32_t, double> rivals_of(const Candidate& best, const RootCosts& roots,
                                    const Binned& binned) {
  std::map<int32_t, double> rivals;
  const CandidateNode& root = best.nodes[0];
  for (const auto& [slot, cost] : roots)
    if (!root.is_leaf() && slot != root.cut.slot)
      rivals[binned.bins(slot).feature] = (root.cost - cost) / (root.cost - best.cost());
  return rivals;
}

}  // namespace

Searched search_centre(const Teacher& teacher, const Table& table, Weights weights,
                       const ConsensusOptions& options, Workers& workers) {
  const Sample* sample = teacher.sample;
  const bool matching = options.metric == Metric::matching;
  const bool by_labels = options.metric == Metric::disagreement;
  const size_t leaves = options.max_leaves, width = teacher.width;
  const size_t most = allowance(matching ? kMatchingRows : kPartitionRows, kRowsPerLeaf, leaves);
  const size_t most_features = allowance(kFeatures, kFeaturesPerLeaf, leaves);
  const Splitting splitting =
      sample ? splitting_of(*sample, most_features, workers)
             : splitting_by_gains(teacher, table, weights, most_features, workers);
  std::vector<int32_t> features;
  for (const FeatureBins& bins : splitting.bins) features.push_back(bins.feature);

  const StandIns stand_ins = stand_ins_for(teacher, table, options, workers);

  for (size_t copies = copies_for(teacher, table, splitting, options, workers);; copies = 0) {
    // Matching sends the rows looked at down the sample's trees, so it keeps all their features.
    SearchRows looked_at(table, matching ? features_of(sample->trees) : features, most,
                         options.seed, workers);
    if (copies > 0) looked_at.smooth(splitting, copies, workers);
    const Rows real = looked_at.real();
    const size_t rows = looked_at.table().rows;
    const Binned binned(looked_at.table(), splitting.bins, workers);
    std::vector<double> targets = teacher.answers_for(looked_at, stand_ins, workers), masses(rows);
    for (size_t row = 0; row < rows; ++row) masses[row] = weights[real[row % real.size]];
    if (by_labels) harden(targets, width);

    const SearchLimits limits{leaves, options.topology.max_depth, {options.min_leaf, real.size}};
    const double effort =
        options.imputed ? kImputedEffort
        : matching || copies > 0
            ? kMostEffort
            : std::clamp(kEffortPerRow * static_cast<double>(rows), kLeastEffort, kMostEffort);
    MakeObjective objective =
        matching ? matching_objective(binned, sample->panel(kPanel), looked_at.table(), workers)
                 : gap_objective(
                       binned, teacher,
                       should_sharpen(teacher, rows, options) ? sharpened(targets, width) : targets,
                       {masses.data()}, limits.least);
    std::vector<Candidate> starts;
    if (sample) starts = starts_of(*sample, binned, limits, workers);
    RootCosts roots;
    Candidate best = local_search(binned, rows, objective, starts, {limits, effort, options.seed},
                                  workers, &roots);
    if (copies > 0 &&
        has_strayed(best, real.size, leaves, Moves(binned, rows, objective(), limits, workers)))
      continue;
    if (by_labels) {
      // Counting errors gives a search no slope to follow, so it starts from the tree just found.
      std::vector<double> losses(targets.size());
      for (size_t i = 0; i < losses.size(); ++i) losses[i] = masses[i / width] * (1 - targets[i]);
      roots.clear();
      best = local_search(binned, rows, least_loss_objective(binned, losses, width, limits.least),
                          {best}, {limits, effort, options.seed}, workers, &roots);
    }
    return {tree_of(best, binned, targets, width, {masses.data()}), copies > 0,
            rivals_of(best, roots, binned)};
  }
}

}  // namespace combitree::consensus
