#include "combination/logit.hpp"

#include <algorithm>
#include <numeric>

#include "combination/logit_block.hpp"

namespace combitree {
namespace {

// With many more rows than this, the root starts its descent on a sample.
constexpr size_t kWarmUpRows = 16384;

std::vector<double> moved(std::vector<double> from, const std::vector<double>& by, double times) {
  for (size_t i = 0; i < from.size(); ++i) from[i] += times * by[i];
  return from;
}

}  // namespace

LogitPool::LogitPool(const Problem& problem, const Logits& logits, const LogitOptions& options)
    : problem_(problem),
      logits_(logits),
      options_(options),
      inputs_(logits.models() + 1),
      root_ridge_(Ridge::for_root(logits, options.row_weight)),
      ridge_(Ridge::of_rows(logits, options.shrinkage)) {}

std::vector<double> LogitPool::moments(const std::vector<double>& coefficients, Rows rows,
                                       const std::vector<double>* earlier, Workers& workers) const {
  const GramShape full{logits_.groups(), inputs_ + 1};
  const auto add = [&](Rows some, double* sum, std::vector<double>& scratch) {
    const LogitBlock block(problem_, logits_, options_.fit_intercept, coefficients.data(), some,
                           scratch);
    sum[0] += problem_.weights.total(some);
    sum[1] += block.loss();
    sum[2] += std::reduce(block.importance, block.importance + some.size);
    block.add_moments(sum + kHeader, !earlier);
  };
  std::vector<double> sums =
      sum_over(rows, kPoolBlock, kHeader + full.blocks * full.packed(), workers, add);
  for (size_t group = 0; earlier && group < full.blocks; ++group)
    for (size_t i = 0; i < inputs_; ++i) {
      const size_t first = kHeader + group * full.packed() + full.at(i, i);
      std::copy_n(&(*earlier)[first], inputs_ - i, &sums[first]);
    }
  return sums;
}

std::vector<double> LogitPool::anchor(const Leaf<float>* parent) const {
  if (parent) return parent->coefficients;
  std::vector<double> mean(logits_.groups() * inputs_, 1.0 / logits_.models());
  for (size_t i = 0; i < mean.size(); i += inputs_) mean[i] = 0;
  return mean;
}

// Damped Newton steps, shortened while they fail. Returns the moments where it stops.
//
// The root converges. A child's split was chosen for its first step, which is therefore too
// hopeful: it takes part of that step, and more only while they promise more than chance would.
std::vector<double> LogitPool::descend(std::vector<double>& coefficients, const Leaf<float>* parent,
                                       Rows rows, Workers& workers) const {
  constexpr int kMostPasses = 30;
  // The steps ignore how classes compete, so with several each overshoots by up to a factor of two.
  const double full_length = (logits_.groups() == 1 ? 1 : 0.7) * (parent ? 0.7 : 1);
  const Ridge& ridge = parent ? ridge_ : root_ridge_;
  const std::vector<double> from = anchor(parent);
  const double chance = from.size() * options_.row_weight;
  std::vector<double> sums = moments(coefficients, rows, nullptr, workers);
  for (int passes = 0; passes < kMostPasses;) {
    const std::vector<double> move = moved(coefficients, from, -1);
    const double objective = sums[1] + ridge.penalty(move);
    const Ridge::Step step = ridge.step(&sums[kHeader], move);
    double worthwhile = 1e-4 * objective;
    if (parent) worthwhile = coefficients == from ? 1e-9 * objective : std::max(worthwhile, chance);
    if (!(step.promised > worthwhile)) break;
    for (double length = full_length; passes++ < kMostPasses; length /= 3) {
      const std::vector<double> trial = moved(coefficients, step.change, length);
      // A child seldom takes a second step, so its first need not bring the curvature up to date.
      std::vector<double> there =
          moments(trial, rows, parent && passes == 1 ? &sums : nullptr, workers);
      if (!(there[1] + ridge.penalty(moved(trial, from, -1)) < objective)) continue;
      coefficients = trial;
      sums = std::move(there);
      break;
    }
  }
  return sums;
}

Leaf<float> LogitPool::fit(const Leaf<float>* parent, Rows rows, Workers& workers) const {
  Leaf<float> leaf;
  leaf.coefficients = anchor(parent);
  if (!parent && rows.size > 2 * kWarmUpRows) {
    std::vector<Row> sample(kWarmUpRows);
    for (size_t i = 0; i < kWarmUpRows; ++i) sample[i] = rows[i * rows.size / kWarmUpRows];
    descend(leaf.coefficients, parent, sample, workers);
  }
  const std::vector<double> sums = descend(leaf.coefficients, parent, rows, workers);
  leaf.weight = sums[0];
  leaf.loss = sums[1];
  prepare_scan(leaf, sums.data(), rows.size);
  return leaf;
}

}  // namespace combitree
