#include "combination/leaves/newton.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "combination/tuning.hpp"

namespace combitree {
namespace {

constexpr size_t kWarmUpRows = 16384;  // With many more, the root starts its descent on a sample.
constexpr size_t kHeader = 4;          // The numbers of Moments that come before its blocks.

std::vector<double> moved(std::vector<double> from, const std::vector<double>& by, double times) {
  for (size_t i = 0; i < from.size(); ++i) from[i] += times * by[i];
  return from;
}

COMBITREE_KERNEL void importance_of(const Block* block, float* __restrict out) {
  const size_t count = block->stride;
  std::fill_n(out, count, 0.0f);
  for (size_t first = 0; first < block->outputs * count; first += count)
    for (size_t i = 0; i < count; ++i)
      out[i] += block->g[first + i] * block->g[first + i] + block->h[first + i];
  for (size_t i = 0; i < count; ++i) out[i] = std::sqrt(out[i]);
}

COMBITREE_KERNEL void add_moments(const Block* block, double* sums, bool with_curvature) {
  const size_t count = block->stride, inputs = block->inputs;
  float* __restrict scaled = block->spare;
  importance_of(block, scaled);
  sums[0] += lane_dot<float>(block->value, block->weight, count);
  sums[1] += lane_dot<float>(scaled, block->weight, count);
  double* newton = sums + kHeader;
  for (size_t output = 0; output < block->outputs; ++output, ++newton) {
    const float *u = block->u + output * inputs * count, *g = block->g + output * count,
                *h = block->h + output * count;
    for (size_t i = 0; i < count; ++i) scaled[i] = block->weight[i] * h[i];
    if (with_curvature) add_gram<float>(u, inputs, count, scaled, block->spare + count, newton, 1);
    sums[3] += lane_dot<float>(h, block->weight, count);
    for (size_t i = 0; i < count; ++i) scaled[i] = block->weight[i] * g[i];
    sums[2] += lane_dot<float>(scaled, g, count);
    double gradient[kMostModels + 1];
    std::fill_n(gradient, inputs, 0.0);
    add_dots<float>(scaled, u, inputs, count, gradient);
    for (size_t j = 0; j < inputs; ++j) *(newton += inputs - j) += gradient[j], ++newton;
  }
}

}  // namespace

void write_importance(const Block& block, float* out) {
  dispatch<importance_of>(&block, out);
  for (size_t i = 0; i < block.stride; ++i) out[i] *= block.weight[i];
}

NewtonLeaf::NewtonLeaf(const Inputs& inputs, const LeafOptions& options, const Prior& prior,
                       std::vector<double> start)
    : data_(inputs),
      options_(options),
      outputs_(inputs.outputs()),
      inputs_(inputs.models() + 1),
      ridge_(Ridge::of_rows(inputs.loss(), options.shrinkage, options.dependence, options.convex)),
      root_ridge_(Ridge::for_root(inputs.loss(), prior, options.convex)),
      start_(std::move(start)) {
  for (size_t output = 0; output < outputs_; ++output) {
    anchor_.push_back(0);
    anchor_.insert(anchor_.end(), prior.weights.begin(), prior.weights.end());
    anchor_.resize((output + 1) * inputs_);
  }
}

NewtonLeaf::NewtonLeaf(const Inputs& inputs, const LeafOptions& options, Round round)
    : data_(inputs),
      options_(options),
      outputs_(1),
      inputs_(round.models.size() + 1),
      ridge_(Ridge::of_rows(inputs.loss(), options.shrinkage, options.dependence, false)),
      round_(std::move(round)) {}

NewtonLeaf::Moments NewtonLeaf::moments(const std::vector<double>& coefficients, Rows rows,
                                        const Moments* earlier, bool is_root,
                                        Workers& workers) const {
  const GramShape full{outputs_, inputs_ + 1};
  const size_t enough = tuning::kCurvatureRows * inputs_;
  std::optional<Moments> sampled;
  if (!earlier && inputs_ > tuning::kManyInputs && rows.size > 2 * enough)
    earlier =
        &sampled.emplace(moments(coefficients, sample_of(rows, enough), nullptr, is_root, workers));
  const std::vector<double> sums =
      sum_over(rows, kLeafBlock, kHeader + full.blocks * full.packed(), workers,
               [&](Rows some, double* sum, Scratch& scratch) {
                 Block block(data_, some, options_.fit_intercept, scratch);
                 block.evaluate(data_, coefficients.data(), is_root);
                 dispatch<add_moments>(&std::as_const(block), sum, !earlier);
               });
  Moments found{sums[0], sums[1], sums[2], sums[3], {sums.begin() + kHeader, sums.end()}};
  const double times = earlier && earlier->curvature > 0 ? found.curvature / earlier->curvature : 1;
  for (size_t output = 0; earlier && output < outputs_; ++output)
    for (size_t i = 0; i < inputs_; ++i)
      for (size_t at = output * full.packed() + full.at(i, i), end = at + inputs_ - i; at < end;
           ++at)
        found.blocks[at] = times * earlier->blocks[at];
  return found;
}

// Damped Newton steps, shortened while they fail. Returns the moments where it stops.
//
// The root converges. A child's split was chosen for its first step, which is therefore too
// hopeful: it takes part of that step, and more only while they promise more than chance would.
NewtonLeaf::Moments NewtonLeaf::descend(std::vector<double>& coefficients,
                                        const Leaf<float>* parent, Rows rows,
                                        Workers& workers) const {
  constexpr int kMostPasses = 30;
  const double full_length = data_.loss().step_length() * (parent ? tuning::kChildStep : 1);
  const Ridge& ridge = parent ? ridge_ : root_ridge_;
  const std::vector<double>& anchor = parent ? parent->coefficients : anchor_;
  Moments here = moments(coefficients, rows, nullptr, !parent, workers);
  for (int passes = 0; passes < kMostPasses;) {
    const std::vector<double> move = moved(coefficients, anchor, -1);
    const double objective = here.loss + ridge.penalty(move);
    const Ridge::Step step = ridge.step(here.blocks.data(), coefficients, move);
    double worthwhile = (passes == 0 && (parent || start_.empty()) ? 1e-6 : 1e-4) * objective;
    if (parent && passes > 0)
      worthwhile = std::max(worthwhile, anchor.size() * here.squares / here.curvature);
    if (!(step.promised > worthwhile)) break;
    for (double length = full_length; passes++ < kMostPasses; length /= 3) {
      if (!(length * step.promised > 1e-7 * objective)) return here;  // Lost in rounding.
      const std::vector<double> trial = moved(coefficients, step.change, length);
      // A child seldom takes a second step, so its first need not bring the curvature up to date.
      Moments there =
          moments(trial, rows, parent && passes == 1 ? &here : nullptr, !parent, workers);
      if (!(there.loss + ridge.penalty(moved(trial, anchor, -1)) < objective)) continue;
      coefficients = trial;
      here = std::move(there);
      break;
    }
  }
  return here;
}

NewtonLeaf::Moments NewtonLeaf::solve(std::vector<double>& coefficients, const Leaf<float>* parent,
                                      Rows rows, Workers& workers) const {
  coefficients = parent ? parent->coefficients : start_.empty() ? anchor_ : start_;
  if (!parent && start_.empty() && rows.size > 2 * kWarmUpRows)
    descend(coefficients, parent, sample_of(rows, kWarmUpRows), workers);
  return descend(coefficients, parent, rows, workers);
}

std::vector<double> NewtonLeaf::root(Rows rows, Workers& workers) const {
  std::vector<double> coefficients;
  solve(coefficients, nullptr, rows, workers);
  return coefficients;
}

Leaf<float> NewtonLeaf::fit(const Leaf<float>* parent, Rows rows, Workers& workers) const {
  Leaf<float> leaf;
  Moments found = round_ ? Moments{0, 0, round_->dispersion, 1, {}}
                         : solve(leaf.coefficients, parent, rows, workers);
  if (!round_ && !parent && data_.offsets_only_at_root)
    found = moments(leaf.coefficients, rows, nullptr, false, workers);
  leaf.loss = found.loss;
  prepare_scan(leaf, parent, found, rows.size);
  return leaf;
}

void NewtonLeaf::step(const float* sums, float* out) const {
  constexpr int kMost = tuning::kMostFullInputs;
  Eigen::Matrix<double, kMost, kMost> curvature = Eigen::Matrix<double, kMost, kMost>::Identity();
  Eigen::Vector<double, kMost> change = Eigen::Vector<double, kMost>::Zero();
  for (size_t i = 0; i < inputs_; ++i) {
    for (size_t j = i; j < inputs_; ++j) curvature(j, i) = *++sums;
    curvature(i, i) = std::max(curvature(i, i), 0.0) * (1 + 1e-4) + ridge_.own(i);
    change[i] = *++sums;
  }
  const Eigen::LLT<decltype(curvature)> factor(curvature);
  change = factor.solve(change).eval();
  // Sums that came from a subtraction can be all rounding error.
  for (size_t i = 0; i < inputs_; ++i)
    out[i] = factor.info() == Eigen::Success ? static_cast<float>(change[i]) : 0;
}

}  // namespace combitree
