#include "consensus/searched_centre.hpp"

#include <algorithm>

#include "consensus/metrics/matching.hpp"
#include "consensus/metrics/partition.hpp"
#include "consensus/sample_bins.hpp"
#include "consensus/search_target.hpp"
#include "runtime/memory.hpp"
#include "search/local_search.hpp"
#include "search/search_rows.hpp"
#include "tree/knapsack.hpp"

namespace combitree::consensus {
namespace {

constexpr size_t kMostStarts = 64;
// A search looks at so many rows and features, or more if the tree may have many leaves.
constexpr size_t kPartitionRows = 32768, kMatchingRows = 2048, kRowsPerLeaf = 64;
constexpr size_t kFeatures = 128, kFeaturesPerLeaf = 4;
// So many trees stand in for a larger sample, on synthetic rows and under matching.
constexpr size_t kPanel = 256;
constexpr double kEffortPerRow = 1e4, kLeastEffort = 5e7, kMostEffort = 1.8e8;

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

// The mean values of the sample for the first `real` rows, and of the panel for the rest.
std::vector<double> targets_of(const Sample& sample, const Sample& panel, const Table& table,
                               size_t real, Workers& workers) {
  const size_t width = sample.width();
  require_memory(16.0 * static_cast<double>(table.rows) * static_cast<double>(width),
                 "the sample's predictions for this many rows");
  std::vector<double> targets(table.rows * width);
  for_each_block(table, features_of(sample.trees), workers,
                 [&](const Router& router, size_t begin, size_t end, size_t) {
                   mean_values(begin < real ? sample : panel, router, end - begin, width,
                               &targets[begin * width]);
                 });
  return targets;
}

MakeObjective objective_of(const Binned& binned, const Sample& sample,
                           std::vector<double> targets) {
  const size_t width = free_width(sample.trees);
  if (width < sample.width()) {
    for (size_t row = 0; row < targets.size() / 2; ++row) targets[row] = targets[2 * row];
    targets.resize(targets.size() / 2);
  }
  return squared_gap_objective(binned, targets, width);
}

}  // namespace

Searched search_centre(const Sample& sample, const Table& table, const ConsensusOptions& options,
                       Workers& workers) {
  const bool matching = options.metric == Metric::matching;
  const SearchLimits limits{options.max_leaves, options.topology.max_depth};
  const bool sharpen = should_sharpen(sample, table, options);
  const Sample panel = sample.panel(kPanel);
  const size_t most =
      allowance(matching ? kMatchingRows : kPartitionRows, kRowsPerLeaf, limits.max_leaves);
  const Splitting splitting =
      splitting_of(sample, allowance(kFeatures, kFeaturesPerLeaf, limits.max_leaves), workers);
  for (size_t copies = copies_for(sample, table, splitting, options, workers);; copies = 0) {
    SearchRows looked_at(table, features_of(sample.trees), most, options.seed, workers);
    if (copies > 0) looked_at.smooth(splitting, copies, workers);
    const size_t rows = looked_at.table().rows;
    const Binned binned(looked_at.table(), splitting.bins, workers);
    const std::vector<double> targets =
        targets_of(sample, panel, looked_at.table(), table.rows, workers);
    const MakeObjective objective =
        matching
            ? matching_objective(binned, panel, looked_at.table(), workers)
            : objective_of(binned, sample, sharpen ? sharpened(targets, sample.width()) : targets);
    const double effort =
        matching ? kMostEffort
                 : std::clamp(kEffortPerRow * static_cast<double>(rows), kLeastEffort, kMostEffort);
    const Candidate best =
        local_search(binned, rows, objective, starts_of(sample, binned, limits, workers),
                     {limits, effort, options.seed}, workers);
    if (copies == 0 || !has_strayed(best, table.rows, limits.max_leaves,
                                    Moves(binned, rows, objective(), limits, workers)))
      return {tree_of(best, binned, targets, sample.width()), copies > 0};
  }
}

}  // namespace combitree::consensus
