#include "combination/fit/global_blend.hpp"

#include <algorithm>
#include <numeric>

#include "combination/tuning.hpp"

namespace combitree {
namespace {

// A Newton step for each batch's intercepts alone, (batches, outputs). Without batches there is
// one.
std::vector<double> intercept_steps(const Fit& fit, const std::vector<double>& coefficients) {
  const Inputs& inputs = *fit.inputs;
  const size_t outputs = inputs.outputs(), count = inputs.batches ? inputs.offsets.size() : outputs;
  std::vector<double> sums = sum_over(
      fit.rows, kLeafBlock, 2 * count, fit.workers, [&](Rows rows, double* sum, Scratch& scratch) {
        Block block(inputs, rows, true, scratch);
        block.evaluate(inputs, coefficients.data());
        for (size_t output = 0; output < outputs; ++output)
          for (size_t i = 0; i < rows.size; ++i) {
            const size_t at = (inputs.batches ? inputs.batches[rows[i]] * outputs : 0) + output;
            sum[at] += block.weight[i] * block.g[output * block.stride + i];
            sum[count + at] += block.weight[i] * block.h[output * block.stride + i];
          }
      });
  for (size_t at = 0; at < count; ++at) {
    const double pull = inputs.batches ? inputs.offsets[at] : 0;  // A price of 1 keeps them finite.
    sums[at] =
        fit.loss->step_length() * std::clamp((sums[at] - pull) / (sums[count + at] + 1), -1.0, 1.0);
  }
  sums.resize(count);
  return sums;
}

// Best first, each by its objective alone.
std::vector<size_t> ranked_models(const Fit& fit) {
  const size_t models = fit.loss->models(), outputs = fit.loss->outputs();
  const std::vector<Row> sample = sample_of(fit.rows, tuning::kSettingRows);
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
  std::vector<size_t> order(models);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return losses[a] < losses[b]; });
  return order;
}

class PriorSearch {
 public:
  explicit PriorSearch(Fit& fit) : fit_(fit) { take_if_better(fit.prior, false); }

  // With `clearly`, it must be better by more than chance would make it.
  bool take_if_better(const Prior& prior, bool clearly) {
    std::vector<std::vector<double>> roots(fit_.folds.size());
    std::vector<BlockSums> losses(roots.size());
    fit_.workers.run(roots.size(), [&](size_t i, size_t) {
      roots[i] = fit_.root(fit_.folds[i].train, prior, fit_.fold_roots[i]);
      losses[i] = fit_.objective(fit_.folds[i].held_out, roots[i]);
    });
    for (size_t i = 1; i < losses.size(); ++i) add_to(losses[0].data(), losses[i].data(), kBlocks);
    if (best_ && !(clearly ? is_clear_gain(*best_, losses[0], fit_.held_out_weights)
                           : total_of(losses[0]) < total_of(*best_) * (1 - tuning::kLeastProgress)))
      return false;
    best_ = losses[0];
    fit_.prior = prior;
    fit_.fold_roots = std::move(roots);
    return true;
  }

  // Of the coefficients [first, last).
  void firm_up(size_t first, size_t last) {
    for (Prior prior = fit_.prior; prior.firmness[first] < 1e8;) {
      for (size_t i = first; i < last; ++i) prior.firmness[i] *= tuning::kFirmer;
      if (!take_if_better(prior, false)) return;
    }
  }

 private:
  Fit& fit_;
  std::optional<BlockSums> best_;
};

}  // namespace

void fit_batch_offsets(Fit& fit) {
  constexpr int kPasses = 5;
  Inputs& inputs = *fit.inputs;
  const uint8_t* batches = inputs.batches = fit.problem.validation.batches;
  const size_t outputs = inputs.outputs();
  inputs.offsets.resize((*std::max_element(batches, batches + inputs.rows()) + size_t{1}) *
                        outputs);
  std::vector<double> root = fit.root(fit.rows, fit.prior);
  for (int pass = 0; pass < kPasses; ++pass) {
    const std::vector<double> steps = intercept_steps(fit, root);
    for (size_t at = 0; at < steps.size(); ++at)
      inputs.offsets[at] += static_cast<float>(steps[at]);
    root = fit.root(fit.rows, fit.prior, root);
  }
  inputs.batches = nullptr;
  for (int pass = 0; pass < kPasses; ++pass) {
    const std::vector<double> steps = intercept_steps(fit, root);
    for (size_t output = 0; output < outputs; ++output)
      root[output * (inputs.models() + 1)] += steps[output];
    for (size_t at = 0; at < inputs.offsets.size(); ++at)
      inputs.offsets[at] -= static_cast<float>(steps[at % outputs]);
  }
  inputs.batches = batches;
}

void choose_prior(Fit& fit) {
  const size_t models = fit.loss->models();
  const double enough = std::min<double>(
      tuning::kRowsToTrustPrior * fit.loss->outputs() * (models + 1), tuning::kMostRowsToTune);
  if (fit.folds.empty() || (!fit.problem.validation.blocks && fit.rows.size() > enough)) return;
  PriorSearch search(fit);
  if (fit.options.prior.empty() && models > 1) {
    const std::vector<size_t> order = ranked_models(fit);
    for (size_t kept = (models + 1) / 2;; kept = (kept + 2) / 3) {
      Prior prior{std::vector(models, 0.0), std::vector(models + 1, tuning::kLeftOut)};
      prior.firmness[0] = 1;
      for (size_t i = 0; i < kept; ++i)
        prior.weights[order[i]] = 1.0 / kept, prior.firmness[order[i] + 1] = 1;
      if (!search.take_if_better(prior, tuning::knob("CLEAR", 1)) || kept == 1) break;
    }
  }
  search.firm_up(1, models + 1);
  if (fit.options.fit_intercept) search.firm_up(0, 1);
}

}  // namespace combitree
