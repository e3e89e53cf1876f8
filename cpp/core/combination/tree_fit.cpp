#include "combination/tree_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "combination/brier.hpp"
#include "combination/grower.hpp"
#include "combination/held_out.hpp"
#include "combination/logit.hpp"
#include "runtime/memory.hpp"
#include "tree/pruning.hpp"

namespace combitree {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A grown tree, ready to prune.
struct Candidate {
  Tree tree;
  std::vector<double> losses, collapse;
  std::vector<Split> splits;
  NodeLosses held_out;
};

// One shrinkage's candidates, a fold each.
using Trial = std::vector<std::optional<Candidate>>;

class Planter {
 public:
  Planter(const Problem& problem, Rows rows, const TreeOptions& options, Workers& workers)
      : problem_(problem),
        options_(options),
        workers_(workers),
        binned_(problem.table, rows, problem.weights,
                {options.max_bins, options.min_leaf, options.max_bins == 0}, workers) {
    if (options.formula.pooling == Pooling::logit)
      logits_.emplace(problem.probas, options.formula.smoothing, workers);
  }

  Candidate grow(Rows rows, double shrinkage) const {
    Grown grown =
        logits_ ? grow_with(LogitPool(problem_, *logits_,
                                      {shrinkage, options_.fit_intercept, options_.row_weight}),
                            rows)
                : grow_with(BrierPool(problem_, shrinkage, options_.max_bins == 0), rows);
    for (double& loss : grown.losses) loss /= grown.parts.nodes[0].count;
    Candidate candidate{Tree(std::move(grown.parts)), grown.losses, {}, grown.splits, {}};
    candidate.collapse = collapse_alphas(candidate.tree, candidate.losses);
    ++workers_.progress;
    return candidate;
  }

 private:
  template <class Real>
  Grown grow_with(const Pool<Real>& pool, Rows rows) const {
    const double leaves = std::min<double>(options_.max_leaves, rows.size);
    // Each leaf may keep a matrix for each class, and each thread one feature's histogram.
    const double matrices = 16.0 * problem_.probas.columns.size() * problem_.probas.models();
    const double histogram =
        (kMostBins + 32.0) * sizeof(Real) * pool.shape().template width<Real>();
    require_memory(leaves * matrices + workers_.size() * histogram,
                   "the split search, for so many models and classes,");
    GrowOptions growth;
    growth.max_leaves = options_.max_leaves;
    growth.min_leaf = options_.min_leaf;
    growth.exact = options_.max_bins == 0;
    return Grower<Real>(problem_, binned_, workers_).grow(pool, rows, growth);
  }

  const Problem& problem_;
  const TreeOptions& options_;
  Workers& workers_;
  Binned binned_;
  std::optional<Logits> logits_;
};

std::vector<double> summed(const Trial& trial, std::vector<double> NodeLosses::* part,
                           const std::vector<double>& alphas) {
  std::vector<double> total(alphas.size());
  for (const auto& fold : trial) {
    const auto sums = leaf_sums(fold->tree, fold->collapse, fold->held_out.*part, alphas);
    add_to(total.data(), sums.data(), sums.size());
  }
  return total;
}

double least_loss(const Trial& trial, std::optional<double> alpha) {
  std::vector<double> alphas{alpha.value_or(0)};
  for (const auto& fold : trial)
    if (!alpha) alphas.insert(alphas.end(), fold->collapse.begin(), fold->collapse.end());
  std::sort(alphas.begin(), alphas.end());
  const std::vector<double> losses = summed(trial, &NodeLosses::loss, alphas);
  return *std::min_element(losses.begin(), losses.end());
}

// Each subtree is best over a range of alphas, and the folds are pruned at its geometric middle.
std::vector<double> middles(std::vector<double> alphas) {
  for (size_t i = 0; i + 1 < alphas.size(); ++i) alphas[i] = std::sqrt(alphas[i] * alphas[i + 1]);
  alphas.back() = kInfinity;
  return alphas;
}

// The least held-out loss among the subtrees that beat the root by more than chance would.
size_t best_subtree(const std::vector<double>& losses, const std::vector<double>& scatter) {
  size_t best = losses.size() - 1;
  for (size_t i = best; i-- > 0;)
    if (losses[i] < losses[best] &&
        losses.back() - losses[i] > std::sqrt(std::max(scatter[i], 0.0)))
      best = i;
  return best;
}

void describe_splits(const Candidate& full, TreeFit& fit) {
  for (size_t i = 0; i < full.tree.size(); ++i) {
    const Node& node = full.tree.node(i);
    if (full.collapse[i] <= fit.alpha) continue;
    fit.gains[node.rule.feature] +=
        std::max(0.0, full.losses[i] - full.losses[node.left] - full.losses[node.right]);
    if (full.splits[i].saw_missing) fit.saw_missing.push_back(node.rule.feature);
  }
}

}  // namespace

TreeFit fit_tree(const Problem& problem, const std::vector<Fold>& folds, const TreeOptions& options,
                 Workers& workers) {
  const std::vector<Row> rows = weighted_rows(problem);
  const Planter planter(problem, rows, options, workers);

  std::vector<Trial> trials(options.shrinkages.size(), Trial(folds.size()));
  workers.run(trials.size() * folds.size(), [&](size_t task, size_t) {
    const size_t trial = task / folds.size(), fold = task % folds.size();
    Candidate& grown =
        trials[trial][fold].emplace(planter.grow(folds[fold].train, options.shrinkages[trial]));
    grown.held_out =
        node_losses(problem, options.formula, grown.tree, folds[fold].held_out, workers);
  });
  size_t chosen = 0;
  for (size_t i = 1; i < trials.size(); ++i)
    if (least_loss(trials[i], options.alpha) <
        least_loss(trials[chosen], options.alpha) * (1 - 1e-9))
      chosen = i;

  const Candidate full = planter.grow(rows, options.shrinkages[chosen]);
  PruningPath path;
  path.alphas = path_alphas(full.tree, full.collapse);
  path.leaves =
      leaf_sums(full.tree, full.collapse, std::vector(full.tree.size(), 1.0), path.alphas);
  path.training_losses = leaf_sums(full.tree, full.collapse, full.losses, path.alphas);
  const auto losses = summed(trials[chosen], &NodeLosses::loss, middles(path.alphas));
  const auto scatter = summed(trials[chosen], &NodeLosses::scatter, middles(path.alphas));
  const double alpha = options.alpha.value_or(path.alphas[best_subtree(losses, scatter)]);

  TreeFit fit{prune(full.tree, full.collapse, alpha),
              options.shrinkages[chosen],
              alpha,
              std::move(path),
              {},
              std::vector<double>(problem.table.columns.size()),
              {}};
  describe_splits(full, fit);
  if (folds.empty()) return fit;
  const HeldOut held_out = score_models(problem, options.formula, folds, workers);
  fit.model_losses = held_out.model_losses;
  for (const double loss : losses) fit.path.held_out_losses.push_back(loss / held_out.weight);
  return fit;
}

}  // namespace combitree
