#include "consensus/search/search.hpp"

#include <algorithm>

#include "consensus/knapsack.hpp"
#include "consensus/rows/partition.hpp"
#include "consensus/search/explore.hpp"
#include "consensus/search/rules.hpp"
#include "consensus/search/smoothing.hpp"
#include "consensus/search/study_rows.hpp"
#include "runtime/memory.hpp"

namespace combitree::consensus {
namespace {

constexpr size_t kMostStarts = 64;
constexpr size_t kPartitionRows = 32768, kRowsPerLeaf = 64;
constexpr double kEffortPerRow = 1e4, kLeastEffort = 1e8, kMatchingEffort = 3e8;

// The sample trees that explain most of their own training rows, cut to size.
std::vector<Draft> starts_of(const Sample& sample, const Binned& binned, SearchLimits limits,
                             Workers& workers) {
  std::vector<std::pair<double, size_t>> ranked(sample.size());
  workers.run(sample.size(),
              [&](size_t t, size_t) { ranked[t] = {-strength_of(*sample.trees[t]), t}; });
  std::sort(ranked.begin(), ranked.end());
  const auto is_copy = [](const auto& a, const auto& b) {
    return a.first < 0 && a.first == b.first;
  };
  ranked.erase(std::unique(ranked.begin(), ranked.end(), is_copy), ranked.end());
  std::vector<Draft> starts(std::min(kMostStarts, ranked.size()));
  workers.run(starts.size(), [&](size_t i, size_t) {
    const Tree& tree = *sample.trees[ranked[i].second];
    starts[i] = draft_of(cut_to_size(tree, limits.max_leaves, limits.max_depth, workers), binned);
  });
  return starts;
}

std::vector<double> targets_of(const Sample& sample, const Table& table, Workers& workers) {
  const size_t width = sample.width();
  require_memory(16.0 * static_cast<double>(table.rows) * static_cast<double>(width),
                 "the sample's predictions for this many rows");
  std::vector<double> targets(table.rows * width);
  for_each_block(table, features_of(sample.trees), workers,
                 [&](const Router& router, size_t begin, size_t end, size_t) {
                   mean_values(sample, router, end - begin, width, &targets[begin * width]);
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
  return partition_objective(binned, targets, width);
}

// The most rows to search on. Under matching each costs a step for every tree.
size_t rows_to_study(const Sample& sample, const ConsensusOptions& options) {
  const size_t enough = options.metric == Metric::matching
                            ? std::clamp<size_t>((1 << 19) / sample.size(), 1024, 4096)
                            : kPartitionRows;
  return std::max(enough, std::min(kUnlimited / kRowsPerLeaf, options.max_leaves) * kRowsPerLeaf);
}

}  // namespace

Searched search_centre(const Sample& sample, const Table& table, const ConsensusOptions& options,
                       Workers& workers) {
  const bool matching = options.metric == Metric::matching;
  const SearchLimits limits{options.max_leaves, options.topology.max_depth};
  const Splitting splitting = splitting_of(sample, workers);
  const size_t most = rows_to_study(sample, options);
  for (size_t copies = copies_for(sample, table, splitting, options, workers);; copies = 0) {
    StudyRows study(table, features_of(sample.trees), most, options.seed, workers);
    if (copies > 0) study.smooth(splitting, copies, workers);
    const size_t rows = study.table().rows;
    const Binned binned(study.table(), splitting.bins, workers);
    const std::vector<double> targets = targets_of(sample, study.table(), workers);
    const MakeObjective objective = matching
                                        ? matching_objective(binned, sample, study.table(), workers)
                                        : objective_of(binned, sample, targets);
    const double effort = matching
                              ? kMatchingEffort
                              : std::max(kLeastEffort, kEffortPerRow * static_cast<double>(rows));
    const Draft best = explore(binned, rows, objective, starts_of(sample, binned, limits, workers),
                               {limits, effort, options.seed}, workers);
    if (copies == 0 || !has_strayed(best, table.rows, limits.max_leaves,
                                    Editor(binned, rows, objective(), limits, workers)))
      return {tree_of(best, binned, targets, sample.width()), copies > 0};
  }
}

}  // namespace combitree::consensus
