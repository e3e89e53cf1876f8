#include "consensus/search_target.hpp"

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "consensus/tuning.hpp"
#include "runtime/random.hpp"

namespace combitree::consensus {
namespace {

using namespace tuning;

// True if the tree has more detail than the centre can keep, or leaves of next to no rows.
bool needs_smoothing(const Tree& tree, size_t max_leaves) {
  return tree.n_leaves() > max_leaves ||
         std::any_of(tree.leaves().begin(), tree.leaves().end(), [&](int32_t leaf) {
           return tree.node(leaf).count > 0 && tree.node(leaf).count <= kFewRows;
         });
}

bool mostly_detailed(const Sample& sample, size_t max_leaves) {
  double share = 0;
  for (size_t t = 0; t < sample.size(); ++t)
    share += sample.weights[t] * needs_smoothing(*sample.trees[t], max_leaves);
  return share > 0.5 + kShareTolerance;
}

// The share of rows that the bins tell apart from every other. By Good and Turing,
// that is about the chance that a new row is unlike any in the table.
double novelty(const Table& table, const Splitting& splitting, Workers& workers) {
  const Binned binned(table, splitting.bins, workers);
  std::vector<uint64_t> keys(table.rows);
  for (size_t slot = 0; slot < binned.slots(); ++slot)
    for (Row row = 0; row < table.rows; ++row)
      keys[row] = Random(keys[row], binned.bin(slot, row)).bits();
  std::unordered_map<uint64_t, size_t> counts;
  for (const uint64_t key : keys) ++counts[key];
  const auto singles =
      std::count_if(counts.begin(), counts.end(), [](auto& kind) { return kind.second == 1; });
  return static_cast<double>(singles) / static_cast<double>(table.rows);
}

}  // namespace

size_t copies_for(const Teacher& teacher, const Table& table, const Splitting& splitting,
                  const ConsensusOptions& options, Workers& workers) {
  const size_t copies = std::clamp<size_t>(kEnoughRows / table.rows, 1, kMostCopies + 1) - 1;
  if (!options.smooth || options.imputed || options.metric == Metric::matching ||
      !teacher.answers_new_rows() || table.rows < kFewestToSmooth || copies == 0)
    return 0;
  const bool allows_sharpening =
      table.rows < kFewestToSharpen && should_sharpen(teacher, table.rows * (copies + 1), options);
  if (teacher.sample && !allows_sharpening && !mostly_detailed(*teacher.sample, options.max_leaves))
    return 0;
  return novelty(table, splitting, workers) < kLeastNovelty ? 0 : copies;
}

StandIns stand_ins_for(const Teacher& teacher, const Table& table, const ConsensusOptions& options,
                       Workers& workers) {
  if (!options.smooth || options.imputed || options.metric != Metric::partition ||
      !teacher.sample || 2 * table.rows <= kEnoughRows)
    return {};
  StandIns stand_ins(teacher.sample->size());
  workers.run(stand_ins.size(), [&](size_t t, size_t) {
    const Tree& tree = *teacher.sample->trees[t];
    const double rows = tree.node(0).count,
                 per_leaf = rows / static_cast<double>(options.max_leaves);
    const double least = std::min(kStandInRows, kStandInShare * per_leaf);
    if (rows >= least * static_cast<double>(tree.n_leaves())) return;
    std::vector<int32_t>& own = stand_ins[t];
    own.resize(tree.size());
    for (size_t i = 0; i < tree.size(); ++i)
      if (const Node& at = tree.node(i); !at.is_leaf())
        for (const int32_t child : {at.left, at.right})
          own[child] = tree.node(child).count < least ? own[i] : child;
  });
  return stand_ins;
}

bool should_sharpen(const Teacher& teacher, size_t rows, const ConsensusOptions& options) {
  return options.sharpen && teacher.classifies && rows >= kFewestToSharpen && teacher.sample &&
         (options.imputed || !mostly_detailed(*teacher.sample, options.max_leaves));
}

void harden(std::vector<double>& shares, size_t width) {
  for (double* row = shares.data(); row != shares.data() + shares.size(); row += width) {
    double* largest = std::max_element(row, row + width);
    std::fill_n(row, width, 0.0);
    *largest = 1;
  }
}

std::vector<double> sharpened(std::vector<double> shares, size_t width) {
  std::vector<double> powers(width);
  for (double* row = shares.data(); row != shares.data() + shares.size(); row += width) {
    double total = 0;
    for (size_t c = 0; c < width; ++c) total += powers[c] = std::pow(row[c], kSharpness);
    for (size_t c = 0; c < width && total > 0; ++c)
      row[c] = kPlainPart * row[c] + (1 - kPlainPart) * powers[c] / total;
  }
  return shares;
}

bool has_strayed(const Candidate& smoothed, size_t real, size_t leaves, Moves moves) {
  std::vector<Row> all(real);
  std::iota(all.begin(), all.end(), Row{0});
  double held_out = 0;
  for (size_t fold = 0; fold < kFolds; ++fold) {
    std::vector<Row> seen;
    for (const Row row : all)
      if (Random(row).below(kFolds) != fold) seen.push_back(row);
    Candidate greedy = moves.start({}, std::move(seen));
    moves.grow(greedy, 0, leaves - 1);
    // What the unseen rows add to the cost is nearly their error.
    held_out += moves.start(greedy, all).cost() - greedy.cost();
  }
  std::vector<float> misfits(smoothed.rows.size());
  for (const int32_t node : smoothed.subtree())
    if (smoothed.nodes[node].is_leaf())
      moves.objective().add_misfits(smoothed.rows_of(node), {}, 1, misfits.data());
  const double cost = std::accumulate(misfits.data(), misfits.data() + real, 0.0);
  return cost > kStrayed * held_out + moves.tolerance();
}

}  // namespace combitree::consensus
