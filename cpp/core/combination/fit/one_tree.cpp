#include "combination/fit/one_tree.hpp"

#include <algorithm>
#include <cmath>

#include "combination/fit/held_out.hpp"
#include "combination/fit/prunable_tree.hpp"
#include "combination/fit/report.hpp"
#include "combination/tuning.hpp"
#include "tree/pruning.hpp"

namespace combitree {
namespace {

struct FoldTree : PrunableTree {
  std::vector<double> held_out;  // See node_objectives.
};

// One shrinkage's trees, a fold each.
using Trial = std::vector<std::optional<FoldTree>>;

std::vector<double> shrinkages_to_try(const Fit& fit) {
  if (fit.options.shrinkage) return {*fit.options.shrinkage};
  const auto& all =
      fit.loss->has_error_matrix() ? tuning::kBrierShrinkages : tuning::kNewtonShrinkages;
  const bool matters = fit.options.max_leaves > 1 && fit.rows.size() <= tuning::kMostRowsToTune &&
                       fit.loss->models() < tuning::kManyInputs;
  return {all, matters ? std::end(all) : all + 1};
}

// For each alpha, the held-out objective of the folds' trees pruned at it.
std::vector<BlockSums> objectives(const Trial& trial, const std::vector<double>& alphas) {
  std::vector<BlockSums> found(alphas.size(), BlockSums{});
  for (const auto& fold : trial) {
    std::vector<double> nodes(fold->tree.size());
    for (size_t block = 0; block < kBlocks; ++block) {
      for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = fold->held_out[i * kBlocks + block];
      const std::vector<double> sums = leaf_sums(fold->tree, fold->collapse, nodes, alphas);
      for (size_t i = 0; i < sums.size(); ++i) found[i][block] += sums[i];
    }
  }
  return found;
}

double least_objective(const Trial& trial, std::optional<double> alpha) {
  std::vector<double> alphas{alpha.value_or(0)};
  for (const auto& fold : trial)
    if (!alpha) alphas.insert(alphas.end(), fold->collapse.begin(), fold->collapse.end());
  std::sort(alphas.begin(), alphas.end());
  alphas.erase(std::unique(alphas.begin(), alphas.end()), alphas.end());
  double least = INFINITY;
  for (const BlockSums& sums : objectives(trial, alphas)) least = std::min(least, total_of(sums));
  return least;
}

// Each subtree is best over a range of alphas, and the folds are pruned at its geometric middle.
std::vector<double> middles_of(std::vector<double> alphas) {
  for (size_t i = 0; i + 1 < alphas.size(); ++i) alphas[i] = std::sqrt(alphas[i] * alphas[i + 1]);
  alphas.back() = INFINITY;
  return alphas;
}

// The least objective among the subtrees that beat the root by more than chance would.
size_t best_subtree(const std::vector<BlockSums>& losses) {
  size_t best = losses.size() - 1;
  for (size_t i = best; i-- > 0;)
    if (total_of(losses[i]) < total_of(losses[best]) && is_clear_gain(losses.back(), losses[i]))
      best = i;
  return best;
}

void describe_splits(const PrunableTree& full, TreeFit& found) {
  for (size_t i = 0; i < full.tree.size(); ++i) {
    const Node& node = full.tree.node(i);
    if (full.collapse[i] <= found.alpha) continue;
    found.gains[node.rule.feature] +=
        std::max(0.0, full.losses[i] - full.losses[node.left] - full.losses[node.right]);
    if (full.splits[i].saw_missing) found.saw_missing.push_back(node.rule.feature);
  }
}

void describe_folds(const Fit& fit, const PrunableTree& full, const Trial& trial, TreeFit& found) {
  const std::vector<double>&alphas = found.path.alphas, middles = middles_of(alphas);
  std::vector<std::vector<double>> losses(trial.size());
  fit.workers.run(trial.size(), [&](size_t i, size_t) {
    const FoldTree& fold = *trial[i];
    losses[i] = leaf_sums(fold.tree, fold.collapse,
                          node_losses(fit, fold.tree, fit.folds[i].held_out), middles);
  });
  std::vector<const PrunableTree*> others;
  found.path.held_out_losses.resize(middles.size());
  for (size_t i = 0; i < trial.size(); ++i) {
    add_to(found.path.held_out_losses.data(), losses[i].data(), middles.size());
    others.push_back(&*trial[i]);
  }
  const double weight = held_out_weight(fit);
  for (double& loss : found.path.held_out_losses) loss /= weight;
  const size_t kept =
      std::upper_bound(alphas.begin(), alphas.end(), found.alpha) - alphas.begin() - 1;
  found.recurrences = count_recurrences(fit, full, found.alpha, others, middles[kept]);
}

}  // namespace

TreeFit fit_tree(const Fit& fit, std::optional<double> alpha) {
  const std::vector<double> shrinkages = shrinkages_to_try(fit);
  const size_t folds = alpha && shrinkages.size() == 1 ? 0 : fit.folds.size();
  std::vector<Trial> trials(shrinkages.size(), Trial(folds));
  std::optional<PrunableTree> full;
  // With one shrinkage the full tree need not wait for the folds. A large one does, to save memory.
  const bool settled = shrinkages.size() == 1 && fit.rows.size() <= tuning::kMostRowsToTune;
  fit.workers.run(settled + trials.size() * folds, [&](size_t task, size_t) {
    if (settled && task-- == 0) return void(full = grow_prunable(fit, fit.rows, shrinkages[0], {}));
    const size_t trial = task / folds, i = task % folds;
    FoldTree& grown = trials[trial][i].emplace(
        FoldTree{grow_prunable(fit, fit.folds[i].train, shrinkages[trial], fit.fold_roots[i]), {}});
    grown.held_out = node_objectives(fit, grown.tree, fit.folds[i].held_out);
  });
  size_t chosen = 0;
  for (size_t i = 1; i < trials.size(); ++i)
    if (least_objective(trials[i], alpha) < least_objective(trials[chosen], alpha) * (1 - 1e-6))
      chosen = i;
  if (!full) full = grow_prunable(fit, fit.rows, shrinkages[chosen], {});

  PruningPath path{path_alphas(full->tree, full->collapse), {}, {}, {}};
  path.leaves =
      leaf_sums(full->tree, full->collapse, std::vector(full->tree.size(), 1.0), path.alphas);
  path.training_losses = leaf_sums(full->tree, full->collapse, full->losses, path.alphas);
  if (!alpha)
    alpha = path.alphas[best_subtree(objectives(trials[chosen], middles_of(path.alphas)))];
  const Blend blend(fit.loss, fit.finished(prune(full->tree, full->collapse, *alpha).parts(), 1),
                    Blend::Corrections(fit.loss->outputs()));
  TreeFit found{blend,
                shrinkages[chosen],
                *alpha,
                std::move(path),
                std::vector<double>(fit.problem.table.columns.size()),
                {},
                folds,
                {}};
  describe_splits(*full, found);
  if (folds > 0) describe_folds(fit, *full, trials[chosen], found);
  return found;
}

}  // namespace combitree
