#include "combination/boosting.hpp"

#include <cmath>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "combination/bin_routing.hpp"
#include "combination/booster.hpp"
#include "combination/held_out.hpp"
#include "runtime/memory.hpp"

namespace combitree {
namespace {

using Boosters = std::vector<std::optional<Booster>>;

// Stops once the held-out loss has gone a while without a worthwhile drop.
class Stopper {
 public:
  explicit Stopper(const BoostOptions& options)
      : patience_(std::ceil(2 / options.learning_rate)), row_weight_(options.row_weight) {}

  bool go_on(double loss) {
    if (losses.empty() || loss < losses[best_] * (1 - 1e-4) - 0.01 * row_weight_)
      best_ = losses.size();
    losses.push_back(loss);
    return losses.size() <= best_ + patience_;
  }
  // Each fold's loss is its own model's. Their average overfits later, so it gets a few more
  // rounds.
  size_t rounds(size_t folds) const {
    return std::min(losses.size() - 1, best_ + (folds > 1 ? best_ / 5 : 0));
  }

  std::vector<double> losses;

 private:
  double patience_, row_weight_;
  size_t best_ = 0;
};

// `trees` is (rounds, folds, groups).
BoostFit average(const BoostSetting& setting, const Boosters& boosters,
                 std::vector<Correction> trees, size_t rounds) {
  const size_t groups = setting.logits.groups(), width = setting.logits.models() + 1;
  const double share = 1.0 / boosters.size();
  TreeParts start{{Node{}}, {}, {}, groups * width, std::vector<double>(groups * width)};
  for (const auto& booster : boosters)
    for (size_t i = 0; i < start.width; ++i) start.values[i] += share * booster->start()[i];

  std::vector<std::vector<Blend::TreePtr>> corrections(groups);
  std::vector<double> gains(setting.problem.table.columns.size());
  for (size_t i = 0; i < rounds * boosters.size() * groups; ++i) {
    TreeParts& parts = trees[i].parts;
    for (double& value : parts.values) value *= share;
    for (size_t node = 0; node < parts.nodes.size(); ++node)
      if (!parts.nodes[node].is_leaf())
        gains[parts.nodes[node].rule.feature] += trees[i].gains[node];
    if (parts.nodes.size() == 1)
      add_to(&start.values[i % groups * width], parts.values.data(), width);
    else
      corrections[i % groups].push_back(std::make_shared<Tree>(std::move(parts)));
  }
  return {Blend(setting.options.formula, width - 1, setting.problem.probas.classes,
                std::make_shared<Tree>(std::move(start)), std::move(corrections)),
          rounds,
          {},
          {},
          std::move(gains)};
}

}  // namespace

BoostFit fit_boosted(const Problem& problem, const std::vector<Fold>& folds,
                     const BoostOptions& options, Workers& workers) {
  if (options.max_leaves > kMostBinRoutedLeaves)
    throw std::invalid_argument("a boosted tree may have at most 128 leaves");
  const size_t groups = problem.probas.groups();
  require_memory(8.0 * problem.table.rows * groups * folds.size(), "boosting on so many folds");
  const Fold everything{weighted_rows(problem), {}};
  const Binned binned(problem.table, everything.train, problem.weights,
                      {options.max_bins, options.min_leaf, false}, workers);
  const Logits logits(problem.probas, options.formula.smoothing, workers);
  const BoostSetting setting{problem, binned, logits, options};
  Boosters boosters(std::max<size_t>(folds.size(), 1));
  workers.run(boosters.size(), [&](size_t i, size_t) {
    boosters[i].emplace(setting, folds.empty() ? everything : folds[i], workers);
  });
  if (folds.empty()) return average(setting, boosters, {}, 0);

  std::vector<BoostScratch> scratch;
  for (size_t i = 0; i < workers.size(); ++i)
    scratch.push_back({{problem, binned, workers}, {}, {}});
  std::vector<Correction> trees;
  std::vector<double> losses(folds.size());
  Stopper stopper(options);
  for (size_t round = 0;; ++round, ++workers.progress) {
    workers.run(folds.size(), [&](size_t i, size_t) { losses[i] = boosters[i]->refresh(workers); });
    if (!stopper.go_on(std::accumulate(losses.begin(), losses.end(), 0.0)) ||
        round == options.max_rounds)
      break;
    const size_t first = trees.size();
    trees.resize(first + folds.size() * groups);
    workers.run(folds.size() * groups, [&](size_t task, size_t thread) {
      // The classes draw alike, so that their order does not matter.
      const Random random(options.seed, (first + task) / groups);
      trees[first + task] =
          boosters[task / groups]->add_tree(task % groups, random, scratch[thread], workers);
    });
  }

  BoostFit fit = average(setting, boosters, std::move(trees), stopper.rounds(folds.size()));
  const HeldOut held_out = score_models(problem, options.formula, folds, workers);
  fit.model_losses = held_out.model_losses;
  for (const double loss : stopper.losses) fit.held_out_losses.push_back(loss / held_out.weight);
  return fit;
}

}  // namespace combitree
