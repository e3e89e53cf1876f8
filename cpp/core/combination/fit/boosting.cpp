#include "combination/fit/boosting.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "combination/fit/bin_routing.hpp"
#include "combination/fit/booster.hpp"
#include "combination/fit/report.hpp"
#include "combination/tuning.hpp"
#include "runtime/memory.hpp"

namespace combitree {
namespace {

// Boosters that advance together.
class Team {
 public:
  // One for each fold, or with no folds one on all rows.
  Team(const Fit& fit, RoundOptions options, uint64_t seed, const std::vector<Fold>& folds)
      : fit_(fit),
        seed_(seed),
        outputs_(fit.loss->outputs()),
        boosters_(std::max<size_t>(folds.size(), 1)) {
    fit.workers.run(size(), [&](size_t i, size_t) {
      if (folds.empty())
        boosters_[i].emplace(fit, options, nullptr, fit.root(fit.rows, fit.prior));
      else
        boosters_[i].emplace(fit, options, &folds[i],
                             fit.root(folds[i].train, fit.prior, fit.fold_roots[i]));
    });
    for (size_t i = 0; i < fit.workers.size(); ++i)
      scratch_.push_back({{fit.problem.table, fit.binned, fit.histogram_bytes, fit.workers}, {}});
  }

  size_t size() const { return boosters_.size(); }
  size_t rounds() const { return trees_.size() / size() / outputs_; }

  BlockSums refresh() {
    std::vector<BlockSums> losses(size());
    fit_.workers.run(size(), [&](size_t i, size_t) { losses[i] = boosters_[i]->refresh(); });
    for (size_t i = 1; i < size(); ++i) add_to(losses[0].data(), losses[i].data(), kBlocks);
    return losses[0];
  }

  // Call `refresh` first.
  void add_round() {
    const size_t first = trees_.size();
    trees_.resize(first + size() * outputs_);
    fit_.workers.run(size() * outputs_, [&](size_t task, size_t thread) {
      // The outputs draw alike, so that the order of the classes does not matter.
      const Random random(seed_, (first + task) / outputs_);
      trees_[first + task] =
          boosters_[task / outputs_]->add_tree(task % outputs_, random, scratch_[thread]);
    });
    ++fit_.workers.progress;
  }

  void go_on_with_all_rows(size_t until) {
    for (auto& booster : boosters_) booster->train_on_all();
    while (rounds() < until) refresh(), add_round();
  }

  // The average of the boosters [first, last) after so many rounds.
  Blend blend(size_t rounds, size_t first, size_t last) const {
    const size_t width = fit_.loss->terms() + 1;
    const double share = 1.0 / (last - first);
    std::vector<double> start(outputs_ * width);
    Blend::Corrections corrections(outputs_);
    for (size_t i = first; i < last; ++i)
      for (size_t at = 0; at < start.size(); ++at) start[at] += share * boosters_[i]->start()[at];
    for (size_t at = 0; at < rounds * size() * outputs_; ++at) {
      if (const size_t i = at / outputs_ % size(); i < first || i >= last) continue;
      TreeParts parts = trees_[at].parts;
      for (double& value : parts.values) value *= share;
      if (parts.nodes.size() == 1)
        add_to(&start[at % outputs_ * width], parts.values.data(), width);
      else
        corrections[at % outputs_].push_back(fit_.finished(std::move(parts), 0));
    }
    return {fit_.loss, fit_.finished(single_leaf(std::move(start), fit_.rows.size())->parts(), 1),
            std::move(corrections)};
  }

  double held_out_loss(size_t rounds) const {
    double total = 0;
    for (size_t i = 0; i < size(); ++i)
      total += reported_loss(fit_, blend(rounds, i, i + 1), fit_.folds[i].held_out);
    return total / held_out_weight(fit_);
  }

  std::vector<double> gains(size_t rounds) const {
    std::map<int32_t, BlockSums> credits;
    for (size_t at = 0; at < rounds * size() * outputs_; ++at)
      for (const auto& [feature, credit] : trees_[at].credits)
        add_to(credits.try_emplace(feature, BlockSums{}).first->second.data(), credit.data(),
               kBlocks);
    std::vector<double> gains(fit_.problem.table.columns.size());
    for (const auto& [feature, credit] : credits)
      gains[feature] =
          std::max(0.0, total_of(credit) -
                            tuning::kChanceCredit * standard_error(credit, fit_.held_out_weights));
    return gains;
  }

 private:
  const Fit& fit_;
  uint64_t seed_;
  size_t outputs_;
  std::vector<std::optional<Booster>> boosters_;
  std::vector<BoostScratch> scratch_;
  std::vector<Correction> trees_;  // (rounds, boosters, outputs)
};

RoundOptions round_options(const Fit& fit, const BoostOptions& options) {
  const double size = std::max(1.0, fit.rows.size() / tuning::kSmallTable);
  const double growth = fit.loss->classifies() ? tuning::kRateGrowth : tuning::kForecastRateGrowth;
  const double rate =
      std::min(tuning::kLearningRate * std::pow(std::max(1.0, size / fit.dependence), growth),
               tuning::kMostRate);
  return {options.learning_rate.value_or(rate / std::pow(fit.dependence, tuning::kRateDependence)),
          fit.options.shrinkage.value_or(tuning::kBoostShrinkage * std::sqrt(size))};
}

struct Validated {
  std::vector<double> curve;  // The held-out objective after 0, 1, ... rounds.
  size_t best = 0;
  bool is_clear = false;  // The best round beats the start by more than chance would.
};

// Boosts until the held-out objective has gone a while without a worthwhile drop.
Validated boost_while_it_helps(Team& team, size_t most, double rate) {
  const BlockSums start = team.refresh();
  Validated found{{total_of(start)}};
  while (team.rounds() < most && team.rounds() < found.best + tuning::kPatience / rate) {
    team.add_round();
    const BlockSums losses = team.refresh();
    found.curve.push_back(total_of(losses));
    if (!(found.curve.back() < found.curve[found.best] * (1 - tuning::kLeastProgress) - 0.01))
      continue;
    found.best = team.rounds();
    found.is_clear = is_clear_gain(start, losses);
  }
  return found;
}

bool trains_on_every_row(const Fit& fit) {
  return std::all_of(fit.rows.begin(), fit.rows.end(), [&](Row row) {
    return std::any_of(fit.folds.begin(), fit.folds.end(),
                       [=](const Fold& fold) { return fold.roles[row] == kTrain; });
  });
}

}  // namespace

BoostFit fit_boosted(const Fit& fit, const BoostOptions& options) {
  if (fit.options.max_leaves > kMostBinRoutedLeaves || fit.options.max_bins == 0 ||
      fit.loss->has_error_matrix())
    throw std::invalid_argument(
        "boosting needs a Newton loss, bins, and at most 128 leaves a tree");
  require_memory(12.0 * fit.problem.table.rows * fit.loss->outputs() * fit.folds.size(),
                 "boosting on so many folds");
  const RoundOptions steps = round_options(fit, options);
  std::optional<Team> team(std::in_place, fit, steps, options.seed, fit.folds);
  BoostFit found{team->blend(0, 0, 1), 0, steps.learning_rate, {}, 0, team->gains(0)};
  if (fit.folds.empty()) return found;

  const auto [curve, best, is_clear] =
      boost_while_it_helps(*team, options.max_rounds, steps.learning_rate);
  found.held_out_losses = curve;
  const double at_start = team->held_out_loss(0), objective = found.held_out_losses[0];
  for (double& loss : found.held_out_losses)
    loss = objective > 0 ? loss / objective * at_start : at_start;
  found.held_out_loss = best > 0 ? team->held_out_loss(best) : at_start;
  if (is_clear) found.gains = team->gains(best);

  const auto more = static_cast<size_t>(tuning::kLastRounds * best);
  found.rounds = std::min(best + more, options.max_rounds);
  if (best > 0 && trains_on_every_row(fit)) {
    found.rounds = std::min(found.rounds, team->rounds());
  } else if (best > 0 && fit.problem.validation.is_shuffled &&
             team->rounds() + more <= options.max_rounds && more > 0) {
    team->go_on_with_all_rows(found.rounds = team->rounds() + more);
  } else {
    team.emplace(fit, steps, options.seed, std::vector<Fold>{}).go_on_with_all_rows(found.rounds);
  }
  found.blend = team->blend(found.rounds, 0, team->size());
  return found;
}

}  // namespace combitree
