#include "consensus/medoid.hpp"

#include <limits>
#include <numeric>
#include <tuple>

#include "consensus/metrics/matching.hpp"
#include "consensus/metrics/partition.hpp"
#include "consensus/tuning.hpp"

namespace combitree::consensus {
namespace {

using namespace tuning;

std::vector<double> exact_matching(const Trees& candidates, const Sample& sample,
                                   const Table& table, Workers& workers) {
  std::vector<double> matrix(candidates.size() * sample.size()), means;
  matching_distances(candidates, candidates == sample.trees ? candidates : sample.trees, table,
                     workers, matrix.data());
  for (size_t i = 0; i < candidates.size(); ++i)
    means.push_back(std::inner_product(sample.weights.begin(), sample.weights.end(),
                                       matrix.data() + i * sample.size(), 0.0));
  return means;
}

// All pairs would cost trees^2 x rows. So a panel judges every candidate, and only its
// favourites meet the whole sample.
std::vector<double> screened_matching(const Trees& candidates, const Sample& sample,
                                      const Table& table, Workers& workers) {
  const Trees panel = sample.panel(kJudges).trees;
  std::vector<double> matrix(panel.size() * candidates.size());
  matching_distances(panel, candidates, table, workers, matrix.data());
  std::vector<std::pair<double, size_t>> ranked(candidates.size());
  for (size_t i = 0; i < matrix.size(); ++i) {
    auto& [sum, index] = ranked[i % candidates.size()];
    sum += matrix[i];
    index = i % candidates.size();
  }
  std::sort(ranked.begin(), ranked.end());
  Trees finalists;
  for (size_t i = 0; i < kJudges; ++i) finalists.push_back(candidates[ranked[i].second]);
  const std::vector<double> exact = exact_matching(finalists, sample, table, workers);
  std::vector<double> means(candidates.size(), std::numeric_limits<double>::infinity());
  for (size_t i = 0; i < kJudges; ++i) means[ranked[i].second] = exact[i];
  return means;
}

std::vector<double> mean_topology(const Trees& candidates, const Paths& paths, Workers& workers) {
  const Shares shares(paths, paths.sample().weights);
  std::vector<double> means(candidates.size());
  workers.run(candidates.size(), [&](size_t i, size_t) {
    means[i] = shares.mean_distance(paths.match(*candidates[i]).outline);
  });
  return means;
}

}  // namespace

Medoid medoid_of(const Sample& sample, const Paths* paths, const Table* table,
                 const ConsensusOptions& options, Workers& workers) {
  const auto cut = [&](size_t t) {
    return cut_to_size(*sample.trees[t], options.max_leaves, options.topology.max_depth, workers);
  };
  Trees candidates = sample.trees;
  std::vector<std::optional<Tree>> smaller(sample.size());
  workers.run(sample.size(), [&](size_t t, size_t) {
    if (candidates[t]->n_leaves() > std::min(options.max_leaves, options.topology.max_depth))
      candidates[t] = &smaller[t].emplace(cut(t));
  });
  std::vector<double> means;
  if (options.metric == Metric::topology)
    means = mean_topology(candidates, *paths, workers);
  else if (options.metric == Metric::partition)
    means = gaps_to_mean(candidates, sample, *table, workers);
  else if (sample.size() <= kMostCompared)
    means = exact_matching(candidates, sample, *table, workers);
  else
    means = screened_matching(candidates, sample, *table, workers);
  // Among equally central trees, the one that explains most of its own training rows wins.
  const double least = *std::min_element(means.begin(), means.end());
  size_t best = 0;
  double strongest = -1;
  for (size_t t = 0; t < sample.size(); ++t)
    if (means[t] <= least * (1 + kShareTolerance))
      if (const double strength = strength_of(*candidates[t]); strength > strongest)
        std::tie(best, strongest) = std::pair(t, strength);
  return {best, cut(best)};
}

}  // namespace combitree::consensus
