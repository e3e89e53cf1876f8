#include "combination/fit/global_blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "combination/tuning.hpp"

namespace combitree {
namespace {

// Gives each batch the offset that the global blend's residuals there call for.
void fit_offsets(Fit& fit, const uint8_t* batches) {
  constexpr int kPasses = 4;
  Inputs& inputs = *fit.inputs;
  const std::vector<double> root = fit.root(fit.rows, fit.prior);
  const size_t outputs = inputs.outputs(),
               count = (*std::max_element(batches, batches + inputs.rows()) + size_t{1}) * outputs;
  inputs.batches = batches;
  inputs.offsets.resize(count);
  for (int pass = 0; pass < kPasses; ++pass) {
    const std::vector<double> sums =
        sum_over(fit.rows, kLeafBlock, 2 * count, fit.workers,
                 [&](Rows rows, double* sum, Scratch& scratch) {
                   Block block(inputs, rows, true, scratch);
                   block.evaluate(inputs, root.data(), true);
                   for (size_t output = 0; output < outputs; ++output)
                     for (size_t i = 0; i < rows.size; ++i) {
                       const size_t at = batches[rows[i]] * outputs + output;
                       sum[at] += block.weight[i] * block.g[output * block.stride + i];
                       sum[count + at] += block.weight[i] * block.h[output * block.stride + i];
                     }
                 });
    for (size_t at = 0; at < count; ++at) {  // Newton steps, at a price of 1 to keep them finite.
      const double step = (sums[at] - inputs.offsets[at]) / (sums[count + at] + 1);
      inputs.offsets[at] +=
          static_cast<float>(fit.loss->step_length() * std::clamp(step, -1.0, 1.0));
    }
  }
}

// For each input, how many times more its gradient scatters between blocks than independent rows'
// would: the design effect. So many rows hold one row's worth of evidence on its coefficient.
std::vector<double> design_effects(const Fit& fit) {
  const size_t inputs = fit.loss->models() + 1, width = kBlocks + 1;
  const std::vector<double> root = fit.root(fit.rows, fit.prior);
  const std::vector<double> sums =
      sum_over(fit.rows, kLeafBlock, inputs * width, fit.workers,
               [&](Rows rows, double* sum, Scratch& scratch) {
                 Block block(*fit.inputs, rows, true, scratch);
                 block.evaluate(*fit.inputs, root.data());
                 for (size_t j = 0; j < inputs; ++j, sum += width)
                   for (size_t i = 0; i < rows.size; ++i) {
                     double gradient = 0;
                     for (size_t output = 0; output < block.outputs; ++output)
                       gradient += block.weight[i] * block.g[output * block.stride + i] *
                                   block.u[(output * inputs + j) * block.stride + i];
                     sum[fit.problem.validation.block(rows[i])] += gradient;
                     sum[kBlocks] += gradient * gradient;
                   }
               });
  std::vector<double> effects;
  for (const double* own = sums.data(); effects.size() < inputs; own += width)
    effects.push_back(
        std::max(1.0, std::inner_product(own, own + kBlocks, own, 0.0) / (own[kBlocks] + 1e-6)));
  return effects;
}

// Those with a record, best first, each by its objective alone.
std::vector<size_t> ranked_models(const Fit& fit, Rows some) {
  const size_t models = fit.loss->terms(), outputs = fit.loss->outputs();
  const std::vector<Row> sample = sample_of(some, tuning::kSettingRows);
  const std::vector<double> losses = sum_over(sample, kLeafBlock, models, fit.workers,
                                              [&](Rows rows, double* sum, Scratch& scratch) {
                                                Block block(*fit.inputs, rows, true, scratch);
                                                std::vector<double> alone(outputs * (models + 1));
                                                for (size_t k = 0; k < models; ++k) {
                                                  for (size_t at = 0; at < alone.size(); ++at)
                                                    alone[at] = at % (models + 1) == k + 1;
                                                  block.evaluate(*fit.inputs, alone.data());
                                                  sum[k] += block.total(block.value);
                                                }
                                              });
  std::vector<size_t> order = fit.recorded;
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return losses[a] < losses[b]; });
  return order;
}

// The prior in which only the first `kept` of these models have weight.
Prior of_best(Prior prior, const std::vector<size_t>& order, size_t kept) {
  const double total = static_cast<double>(order.size()) / prior.weights.size();
  for (size_t i = 0; i < order.size(); ++i) {
    prior.weights[order[i]] = i < kept ? total / kept : 0;
    prior.firmness[order[i] + 1] *= i < kept ? 1 : tuning::kLeftOut;
  }
  return prior;
}

// Tries all the models, the better half, and so on. Each fold ranks them on its own rows, or
// those that are lucky on the held-out ones would look good twice.
void choose_prior(Fit& fit) {
  const size_t models = fit.recorded.size(), folds = fit.folds.size();
  std::vector<std::vector<size_t>> orders(folds);
  size_t best = models;
  double least = INFINITY;
  for (size_t kept = models;; kept = (kept + 1) / 2) {
    std::vector<std::vector<double>> roots(folds);
    std::vector<double> losses(folds);
    fit.workers.run(folds, [&](size_t i, size_t) {
      const Fold& fold = fit.folds[i];
      if (orders[i].empty()) orders[i] = ranked_models(fit, fold.train);
      roots[i] = fit.root(fold.train, of_best(fit.prior, orders[i], kept), fit.fold_roots[i]);
      losses[i] = total_of(fit.objective(fold.held_out, roots[i]));
    });
    const double loss = std::accumulate(losses.begin(), losses.end(), 0.0);
    if (loss < least * (1 - tuning::kLeastProgress))
      least = loss, best = kept, fit.fold_roots = std::move(roots);
    if (kept == 1) break;
  }
  if (best < models) fit.prior = of_best(fit.prior, ranked_models(fit, fit.rows), best);
}

}  // namespace

void settle_global_blend(Fit& fit) {
  const Validation& validation = fit.problem.validation;
  const size_t models = fit.loss->models();
  if (validation.batches && fit.options.fit_intercept) fit_offsets(fit, validation.batches);
  if (validation.blocks) {
    const std::vector<double> effects = design_effects(fit);
    fit.dependence = std::accumulate(effects.begin() + 1, effects.end(), 0.0) / models;
    fit.prior.firmness.assign(models + 1, fit.dependence);
    fit.prior.firmness[0] = effects[0];
  }
  const double enough = std::min<double>(
      tuning::kRowsToTrustPrior * fit.loss->outputs() * (models + 1), tuning::kMostRowsToTune);
  const bool is_open = fit.options.prior.empty() && fit.recorded.size() > 1 && !fit.folds.empty();
  if (is_open && fit.rows.size() <= enough * fit.dependence) choose_prior(fit);
  if (validation.blocks && !validation.is_shuffled && !validation.batches) {
    fit.inputs->offsets_only_at_root = true;
    fit_offsets(fit, validation.blocks);
  }
}

}  // namespace combitree
