#include "combination/logit.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numeric>

#include "combination/logit_block.hpp"
#include "runtime/random.hpp"

namespace combitree {
namespace {

constexpr size_t kHeader = 3;  // The numbers before the Newton blocks in moments().
constexpr size_t kMostFullInputs = 6;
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

// The full curvature matrix costs inputs^2 numbers a bin. With many models the scan keeps only its
// diagonal, along the axes in which the whole region's matrix is diagonal.
bool LogitPool::scans_full_matrix() const { return inputs_ <= kMostFullInputs; }

GramShape LogitPool::shape() const {
  if (scans_full_matrix()) return {logits_.groups(), inputs_ + 1};
  return {logits_.groups() * inputs_, 2};
}

std::vector<double> LogitPool::moments(const std::vector<double>& coefficients, Rows rows,
                                       Workers& workers) const {
  const size_t width = kHeader + logits_.groups() * GramShape{1, inputs_ + 1}.packed();
  return sum_over(rows, kPoolBlock, width, workers,
                  [&](Rows some, double* sum, std::vector<double>& scratch) {
                    const LogitBlock block(problem_, logits_, options_.fit_intercept,
                                           coefficients.data(), some, scratch);
                    sum[0] += problem_.weights.total(some);
                    sum[1] += block.loss();
                    sum[2] += std::reduce(block.importance, block.importance + some.size);
                    block.add_moments(sum + kHeader);
                  });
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
  std::vector<double> sums = moments(coefficients, rows, workers);
  for (int passes = 0; passes < kMostPasses;) {
    const std::vector<double> move = moved(coefficients, from, -1);
    const double objective = sums[1] + ridge.penalty(move);
    const Ridge::Step step = ridge.step(&sums[kHeader], move);
    double worthwhile = 1e-4 * objective;
    if (parent) worthwhile = coefficients == from ? 1e-9 * objective : std::max(worthwhile, chance);
    if (!(step.promised > worthwhile)) break;
    for (double length = full_length; passes++ < kMostPasses; length /= 3) {
      const std::vector<double> trial = moved(coefficients, step.change, length);
      std::vector<double> there = moments(trial, rows, workers);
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

void LogitPool::prepare_scan(Leaf<float>& leaf, const double* moments, size_t rows) const {
  const GramShape gram = shape(), full{logits_.groups(), inputs_ + 1};
  const double scanned = 4096 + 64 * std::sqrt(rows);
  leaf.sampling = rows > 2 * scanned ? scanned / moments[2] : 0;
  leaf.criterion.least_gain = 1e-3;
  leaf.criterion.chance_gain = options_.row_weight;
  leaf.criterion.prior.resize(gram.width<float>());
  float* prior = leaf.criterion.prior.data();
  for (size_t group = 0; group < logits_.groups(); ++group) {
    if (scans_full_matrix()) {
      for (size_t i = 0; i < inputs_; ++i)
        prior[gram.start(group) + gram.at(i, i)] = static_cast<float>(ridge_.own(i));
      continue;
    }
    // Axes in which the penalty is the identity and the region's curvature is diagonal.
    const double* block = moments + kHeader + group * full.packed();
    Eigen::VectorXd units(inputs_);
    Eigen::MatrixXd curvature(inputs_, inputs_);
    for (size_t i = 0; i < inputs_; ++i) units[i] = 1 / std::sqrt(ridge_.own(i));
    for (size_t i = 0; i < inputs_; ++i)
      for (size_t j = i; j < inputs_; ++j)
        curvature(i, j) = curvature(j, i) = units[i] * units[j] * block[full.at(i, j)];
    const Eigen::MatrixXd axes =
        units.asDiagonal() *
        Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(curvature).eigenvectors();
    leaf.memory.insert(leaf.memory.end(), axes.data(), axes.data() + axes.size());
    for (size_t i = 0; i < inputs_; ++i) prior[gram.start(group * inputs_ + i)] = 1;
  }
}

// In a large region, a row is scanned with probability proportional to its importance, and then
// counts for all that it stands for. Its weight is not scaled, so no leaf can come out too light.
size_t LogitPool::statistics(const Leaf<float>& leaf, Rows rows, float* out, Row* kept,
                             std::vector<double>& scratch) const {
  const LogitBlock block(problem_, logits_, options_.fit_intercept, leaf.coefficients.data(), rows,
                         scratch);
  const GramShape gram = shape();
  const size_t width = gram.width<float>(), stride = block.stride;
  const bool sampled = kept && leaf.sampling > 0;
  size_t places[kPoolBlock], count = 0;
  double counts_for[kPoolBlock];
  for (size_t i = 0; i < rows.size; ++i) {
    const double chance = sampled ? std::min(1.0, block.importance[i] * leaf.sampling) : 1;
    places[count] = i;
    counts_for[count] = block.weight[i] / chance;
    count += !sampled || Random(rows[i], same_bits<uint64_t>(leaf.weight)).uniform() < chance;
  }
  for (size_t n = 0; n < count; ++n, out += width) {
    const size_t i = places[n];
    if (kept) kept[n] = rows[i];
    std::fill_n(out + width - kLanes, kLanes, 0.0f);
    out[0] = static_cast<float>(block.weight[i]);
    for (size_t group = 0; group < block.groups; ++group) {
      const auto g = static_cast<float>(counts_for[n] * block.g[group * stride + i]);
      const auto h = static_cast<float>(counts_for[n] * (block.h[group * stride + i] + 1e-20));
      const double* own = block.u + group * inputs_ * stride + i;
      float u[kMostModels + 1];
      for (size_t j = 0; j < inputs_; ++j) u[j] = static_cast<float>(own[j * stride]);
      if (scans_full_matrix()) {
        with_fixed_size<kMostFullInputs>(inputs_, [&](auto inputs) {
          newton_product<inputs()>(u, g, h, out + gram.start(group));
        });
        continue;
      }
      for (size_t j = 0; j < inputs_; ++j) {
        const double* axis = &leaf.memory[(group * inputs_ + j) * inputs_];
        const auto along = static_cast<float>(std::inner_product(u, u + inputs_, axis, 0.0));
        newton_product<1>(&along, g, h, out + gram.start(group * inputs_ + j));
      }
    }
  }
  return count;
}

}  // namespace combitree
