#include "combination/fit/clipping.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "combination/fit/prunable_tree.hpp"
#include "combination/tuning.hpp"
#include "tree/pruning.hpp"

namespace combitree {
namespace {

// In the units and with the weights of training, so that the largest series do not decide alone.
std::vector<double> row_losses(const Fit& fit, const Blend& blend, Rows rows) {
  std::vector<double> losses(rows.size), scratch[2];
  Router router(fit.problem.table, blend.features());
  double y[Router::kBlock], units[Router::kBlock];
  for (size_t at = 0; at < rows.size; at += Router::kBlock) {
    Reading reading(fit.loss->formula(), rows.part(at, Router::kBlock), scratch[0]);
    const size_t count = reading.count;
    fit.loss->load(fit.seen.predictions, reading);
    fit.loss->transform(reading);
    for (size_t i = 0; i < count; ++i)
      units[i] = reading.units[i] > 1e-150 ? reading.units[i] : INFINITY;
    blend.loss().transform(reading);
    router.load(reading.rows);
    blend.answer(router, reading, scratch[1]);
    fit.seen.target.values.gather(reading.rows.data, count, y);
    for (size_t i = 0; i < fit.loss->width() * count; ++i)
      reading.answers[i] =
          std::clamp((reading.answers[i] - y[i % count]) / units[i % count], -1e100, 1e100);
    std::fill_n(y, count, 0.0);
    fit.loss->report(reading.answers, y, count, &losses[at]);
    for (size_t i = 0; i < count; ++i) losses[at + i] *= fit.inputs->weight(reading.rows[i]);
  }
  return losses;
}

// Leaves the fit with this loss, and with the inputs of the sample alone.
Blend small_tree(Fit& fit, LossPtr loss, Rows sample, Rows train) {
  fit.inputs.reset();
  fit.loss = std::move(loss);
  fit.inputs.emplace(*fit.loss, fit.seen, fit.workers, sample);
  const PrunableTree grown = grow_prunable(fit, train, tuning::kNewtonShrinkages[0], {});
  --fit.workers.progress;
  std::vector<double> alphas = grown.collapse;
  std::sort(alphas.begin(), alphas.end(), std::greater<>());
  const size_t splits = train.size / tuning::kPilotLeafRows;
  const double alpha = splits < alphas.size() ? alphas[splits] : 0;
  return {fit.loss, fit.finished(prune(grown.tree, grown.collapse, alpha).parts(), 1),
          Blend::Corrections(fit.loss->outputs())};
}

}  // namespace

void reconsider_clipping(Fit& fit) {
  const LossPtr clipping = fit.loss;
  const auto& settings = clipping->formula().settings;
  if (!settings.count("clip") || settings.at("clip")[0] == 0 || fit.options.max_leaves == 1) return;
  const std::vector<Row> sample = sample_of(fit.rows, tuning::kSettingRows);
  std::vector<Row> train, test;
  for (size_t i = 0; i < sample.size(); ++i) (i % 2 ? test : train).push_back(sample[i]);
  if (train.size() < tuning::kPilotLeafRows) return;

  Formula formula = fit.options.formula;
  formula.settings["clip"] = {0};
  const LossPtr plain = make_loss(std::move(formula), &fit.seen);
  const Blend unclipped = small_tree(fit, plain, sample, train);
  const Blend clipped = small_tree(fit, clipping, sample, train);
  const std::vector<double> with = row_losses(fit, clipped, test),
                            without = row_losses(fit, unclipped, test);
  fit.inputs.reset();

  std::vector<double> sorted = with;  // No few rows may decide.
  std::sort(sorted.begin(), sorted.end());
  const double most = tuning::kWild * tuning::kWild * sorted[sorted.size() * 9 / 10];
  double totals[2] = {};
  for (size_t i = 0; i < test.size(); ++i)
    totals[0] += std::min(with[i], most), totals[1] += std::min(without[i], most);
  // More rows than the sample's will teach more of where a lone model is right.
  const double more = std::log10(static_cast<double>(fit.rows.size()) / sample.size());
  if (totals[1] < (1 - tuning::kPilotGain * (1 - more)) * totals[0]) fit.loss = plain;
}

}  // namespace combitree
