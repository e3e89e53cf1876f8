#include "combination/fit/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "combination/fit/clipping.hpp"
#include "combination/fit/global_blend.hpp"

namespace combitree {
namespace {

size_t input_bytes(const Problem& problem) {
  return problem.table.bytes() + problem.predictions.bytes();
}

// The second copy of the bins, row by row, is made only where it is small beside the inputs.
Binned binned_of(const Problem& problem, Rows rows, const FitOptions& options, Workers& workers) {
  auto bins = place_bins(problem.table, rows, problem.target.weights,
                         {options.max_bins, options.min_leaf}, workers);
  const bool by_row =
      bins.size() * problem.table.rows <= std::max<size_t>(input_bytes(problem) / 6, 1 << 22);
  return {problem.table, std::move(bins), workers, by_row};
}

std::vector<size_t> recorded_models(const Predictions& predictions, Rows rows) {
  std::vector<size_t> recorded;
  for (size_t k = 0; k < predictions.models(); ++k) {
    const auto& last = predictions.columns[(k + 1) * predictions.width - 1];
    size_t at = 0;
    while (at < rows.size && std::isnan(last[rows[at]])) ++at;
    if (at < rows.size) recorded.push_back(k);
  }
  return recorded;
}

}  // namespace

Fit::Fit(const Problem& given, const FitOptions& chosen, Workers& pool)
    : problem(given),
      options(chosen),
      workers(pool),
      rows(weighted_rows(problem.table.rows, problem.target.weights)),
      seen{problem.predictions, problem.target, rows},
      loss(make_loss(options.formula, &seen)),
      recorded(recorded_models(problem.predictions, rows)),
      binned(binned_of(problem, rows, options, workers)),
      histogram_bytes(std::clamp<size_t>(input_bytes(problem) / 8, 2 << 20, 256 << 20)),
      folds(folds_of(problem.validation, problem.table.rows, problem.target.weights)),
      prior{options.prior, std::vector(loss->models() + 1, 1.0)},
      fold_roots(folds.size()) {
  if (!loss->has_error_matrix() && prior.weights.empty())
    prior.weights.assign(loss->models(), 1.0 / loss->models());
  reconsider_clipping(*this);
  if (!loss->has_error_matrix() || !folds.empty()) inputs.emplace(*loss, seen, workers);
  for (const Fold& fold : folds)
    for (const Row row : fold.held_out)
      held_out_weights[problem.validation.block(row)] += inputs->weight(row);
  if (!loss->has_error_matrix()) settle_global_blend(*this);
}

std::vector<double> Fit::root(Rows some, const Prior& under,
                              const std::vector<double>& start) const {
  return NewtonLeaf(*inputs, leaf_options(0), under, start).root(some, workers);
}

void Fit::add_by_block(const Block& block, double* sums) const {
  for (size_t i = 0; i < block.rows.size; ++i)
    sums[problem.validation.block(block.rows[i])] += block.weight[i] * block.value[i];
}

BlockSums Fit::objective(Rows some, const std::vector<double>& coefficients) const {
  const std::vector<double> sums =
      sum_over(some, kLeafBlock, kBlocks, workers, [&](Rows part, double* sum, Scratch& scratch) {
        Block block(*inputs, part, true, scratch);
        block.evaluate(*inputs, coefficients.data());
        add_by_block(block, sum);
      });
  BlockSums found;
  std::copy(sums.begin(), sums.end(), found.begin());
  return found;
}

Blend::TreePtr Fit::finished(TreeParts parts, double total) const {
  const size_t models = loss->models();
  for (size_t at = 0; loss->is_centred() && !options.convex && at < parts.values.size();
       at += loss->terms() + 1) {
    double* weights = &parts.values[at + 1];
    const double lacking = total - std::accumulate(weights, weights + models, 0.0);
    for (const size_t k : recorded) weights[k] += lacking / recorded.size();
  }
  return std::make_shared<Tree>(std::move(parts));
}

}  // namespace combitree
