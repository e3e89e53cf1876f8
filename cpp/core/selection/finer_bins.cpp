#include "selection/finer_bins.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace combitree::selection {
namespace {

std::vector<double> edges_around(const std::set<Bin>& cuts, const Binned& binned, size_t slot,
                                 const Table& table) {
  const FeatureBins& bins = binned.bins(slot);
  std::vector<bool> near(bins.size() + 1);
  std::set<double> edges{bins.edges.back()};
  for (const Bin bin : cuts) {
    near[bin] = near[bin + 1] = true;
    edges.insert(bins.edges[bin]);
  }
  std::vector<double> values;
  for (Row row = 0; row < table.rows; ++row)
    if (near[binned.bin(slot, row)]) values.push_back(table.columns[bins.feature][row]);
  const std::vector<Level> levels = levels_of(values, std::vector<double>(values.size(), 1));
  for (const size_t end : equal_runs(levels, kMostBins - edges.size()))
    if (end < levels.size())
      edges.insert(threshold_between(levels[end - 1].value, levels[end].value));
  return {edges.begin(), edges.end()};
}

}  // namespace

std::vector<FeatureBins> finer_bins(Candidate& tree, const Binned& binned, const Table& table) {
  std::map<uint32_t, std::vector<Cut*>> by_slot;
  for (const int32_t node : tree.subtree())
    if (CandidateNode& at = tree.nodes[node]; !at.is_leaf())
      by_slot[at.cut.slot].push_back(&at.cut);
  std::vector<FeatureBins> found;
  for (const auto& [slot, cuts] : by_slot) {
    const FeatureBins& coarse = binned.bins(slot);
    FeatureBins fine = coarse;
    if (!coarse.is_categorical()) {
      std::set<Bin> bins;
      for (const Cut* cut : cuts) bins.insert(cut->last_left);
      fine.edges = edges_around(bins, binned, slot, table);
      for (Cut* cut : cuts) {
        const auto edge =
            std::find(fine.edges.begin(), fine.edges.end(), coarse.edges[cut->last_left]);
        cut->last_left = static_cast<Bin>(edge - fine.edges.begin());
        if (cut->also_left) cut->also_left = fine.missing_bin();
      }
    }
    for (Cut* cut : cuts) cut->slot = static_cast<uint32_t>(found.size());
    found.push_back(std::move(fine));
  }
  return found;
}

}  // namespace combitree::selection
