#include "combination/booster.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "combination/bin_routing.hpp"
#include "combination/logit.hpp"

namespace combitree {
namespace {

constexpr size_t kStep = 16384;  // Rows a task.
constexpr size_t kBlock = 1024;
// Each tree sees some of the columns and bin boundaries. That is quicker, and the sum is smoother.
constexpr double kColumnShare = 0.7;
constexpr size_t kBoundaryStep = 4;

// `count` of the numbers below `total`, ascending.
template <class Index>
std::vector<Index> choose(size_t count, size_t total, Random& random) {
  std::vector<Index> chosen;
  for (size_t i = 0; chosen.size() < count; ++i)
    if (random.below(total - i) < count - chosen.size()) chosen.push_back(static_cast<Index>(i));
  return chosen;
}

template <size_t kModels>
void add_steps(const float* steps, const uint8_t* nodes, const float* z, size_t stride,
               const size_t* models, size_t count, float* __restrict scores) {
  for (size_t i = 0; i < count; ++i, z += stride) {
    const float* step = steps + nodes[i] * kLanes;
    float change = step[0];
    for (size_t k = 0; k < kModels; ++k) change += step[k + 1] * z[models[k]];
    scores[i] += change;
  }
}

// A row is taken with probability proportional to sqrt(g^2 + h), so those that the blend is already
// sure of and right about cost almost nothing. Writes 1 / that probability, or 0 if it is not
// taken, and returns the rows' total importance.
COMBITREE_KERNEL float draw(const float* g, const float* h, const float* weight, size_t count,
                            float rate, uint32_t counter, float* __restrict stands_for) {
  float total[kLanes] = {};
  for (size_t at = 0; at < count; at += kLanes)
    COMBITREE_LANES for (size_t lane = 0; lane < kLanes; ++lane) {
      const size_t i = at + lane;
      uint32_t bits = (counter + static_cast<uint32_t>(i)) * 0x9e3779b1u;
      bits = (bits ^ bits >> 16) * 0x7feb352du;
      bits = (bits ^ bits >> 15) * 0x846ca68bu;
      const float importance = weight[i] * std::sqrt(g[i] * g[i] + h[i]);
      const float chance = importance * rate < 1 ? importance * rate : 1, inverse = 1 / chance;
      const float uniform = (static_cast<float>(static_cast<int32_t>(bits >> 9)) + 0.5f) * 0x1p-23f;
      stands_for[i] = uniform < chance ? inverse : 0;
      total[lane] += importance;
    }
  return std::accumulate(total, total + kLanes, 0.0f);
}

COMBITREE_KERNEL double log_loss(double* likelihood, const double* weight, size_t count) {
  for (size_t i = 0; i < count; ++i) likelihood[i] = lane_log(likelihood[i] + 1e-12);
  return -lane_dot(likelihood, weight, count);
}

}  // namespace

Booster::Booster(const BoostSetting& setting, const Fold& fold, Workers& workers)
    : setting_(setting),
      fold_(fold),
      rows_(setting.problem.table.rows),
      importance_(setting.logits.groups()),
      scores_(setting.logits.groups() * rows_),
      probabilities_(scores_.size()) {
  const Logits& logits = setting.logits;
  const LogitOptions options{0, setting.options.fit_intercept, setting.options.row_weight};
  start_ =
      LogitPool(setting.problem, logits, options).fit(nullptr, fold.train, workers).coefficients;
  workers.run_ranges(rows_, kStep, [&](size_t begin, size_t end, size_t) {
    for (size_t group = 0; group < logits.groups(); ++group) {
      const double* own = &start_[group * (logits.models() + 1)];
      for (size_t row = begin; row < end; ++row)
        scores_.data()[group * rows_ + row] = static_cast<float>(
            std::inner_product(own + 1, own + 1 + logits.models(), logits.of(group, row), own[0]));
    }
  });
}

double Booster::refresh(Workers& workers) {
  const size_t groups = setting_.logits.groups();
  float* p = probabilities_.data();
  workers.run_ranges(rows_, kStep, [&](size_t first, size_t last, size_t) {
    for (size_t begin = first; begin < last; begin += kMostSoftmaxRows) {
      const size_t count = std::min(kMostSoftmaxRows, last - begin);
      for (size_t at = begin; at < groups * rows_; at += rows_)
        std::copy_n(scores_.data() + at, count, p + at);
      dispatch<softmax<float>>(p + begin, groups, count, rows_);
    }
  });
  const Problem& problem = setting_.problem;
  return sum_over(fold_.held_out, kPoolBlock, 2, workers, [&](Rows block, double* sum, auto&) {
    double likelihood[kPoolBlock] = {}, weight[kPoolBlock] = {};
    for (size_t i = 0; i < block.size; ++i) {
      const Row row = block[i];
      const int32_t label = problem.labels[row];
      likelihood[i] = groups == 1 ? std::abs(1 - label - p[row]) : p[label * rows_ + row];
      weight[i] = problem.weights[row];
    }
    *sum += dispatch<log_loss>(+likelihood, +weight, kPoolBlock);
  })[0];
}

void Booster::sample_rows(size_t group, uint64_t seed, BoostScratch& scratch, Workers& workers) {
  const Problem& problem = setting_.problem;
  const Rows train = fold_.train;
  const auto own = static_cast<int32_t>(problem.probas.class_of(group));
  const float* p = probabilities_.data() + group * rows_;
  const double row_weight = setting_.options.row_weight;
  const double budget = 4096 + 256 * std::sqrt(train.size);
  if (importance_[group] == 0)
    importance_[group] = 0.5 * row_weight * train.size / setting_.logits.groups();
  const auto rate = static_cast<float>(std::min(2 / row_weight, budget / importance_[group]));

  Slope* slopes = scratch.slopes.at_least(rows_);
  scratch.sample.resize(train.size);
  std::vector<size_t> taken(Workers::ranges(train.size, kStep));
  std::vector<double> importance(taken.size());
  workers.run_ranges(train.size, kStep, [&](size_t first, size_t last, size_t) {
    Row* out = scratch.sample.data() + first;
    double total = 0;
    for (size_t begin = first; begin < last; begin += kBlock) {
      const Rows block = train.part(begin, std::min(kBlock, last - begin));
      float g[kBlock], h[kBlock], weight[kBlock], stands_for[kBlock];
      for (size_t i = 0; i < block.size; ++i) {
        g[i] = static_cast<float>(problem.labels[block[i]] == own) - p[block[i]];
        h[i] = p[block[i]] * (1 - p[block[i]]);
        weight[i] = static_cast<float>(problem.weights[block[i]]);
      }
      for (size_t i = block.size; i < whole_lanes(block.size); ++i) g[i] = h[i] = weight[i] = 0;
      total += dispatch<draw>(+g, +h, +weight, whole_lanes(block.size), rate,
                              static_cast<uint32_t>(seed + begin), +stands_for);
      uint32_t places[kBlock], count = 0;
      for (uint32_t i = 0; i < block.size; count += stands_for[i++] > 0) places[count] = i;
      for (uint32_t n = 0; n < count; ++n) {
        const uint32_t i = places[n];
        slopes[*out++ = block[i]] = {g[i] * weight[i] * stands_for[i],
                                     h[i] * weight[i] * stands_for[i]};
      }
    }
    taken[first / kStep] = out - (scratch.sample.data() + first);
    importance[first / kStep] = total;
  });
  size_t size = taken[0];
  for (size_t task = 1; task < taken.size(); size += taken[task++])
    std::memmove(&scratch.sample[size], &scratch.sample[task * kStep], taken[task] * sizeof(Row));
  scratch.sample.resize(size);
  importance_[group] = std::accumulate(importance.begin(), importance.end(), 0.0);
}

Correction Booster::add_tree(size_t group, Random random, BoostScratch& scratch, Workers& workers) {
  const auto& [problem, binned, logits, options] = setting_;
  sample_rows(group, random.bits(), scratch, workers);
  const std::vector<size_t> models =
      choose<size_t>(std::min(kMostRoundModels, logits.models()), logits.models(), random);
  const RoundPool pool(
      problem.weights, logits, Ridge::of_rows(logits, options.shrinkage),
      {group, models, scratch.slopes.data(), options.fit_intercept, options.row_weight});
  GrowOptions growth{options.max_leaves, options.min_leaf, false, kBoundaryStep, random.bits(), {}};
  const auto columns = static_cast<size_t>(std::ceil(kColumnShare * binned.slots()));
  growth.slots = choose<uint32_t>(columns, binned.slots(), random);
  Grown grown = scratch.grower.grow(pool, scratch.sample, growth);

  const size_t nodes = grown.parts.nodes.size(), width = logits.models() + 1;
  grown.parts.width = width;
  grown.parts.values.assign(nodes * width, 0);
  std::vector<float> steps(nodes * kLanes);
  std::vector<double> gains(nodes);
  workers.run(nodes, [&](size_t node, size_t) {
    if (!grown.parts.nodes[node].is_leaf()) {
      gains[node] = grown.splits[node].gain;
      return;
    }
    double* values = &grown.parts.values[node * width];
    pool.step(grown.rows[node], setting_.options.learning_rate, workers, values);
    for (size_t k = 0; k <= models.size(); ++k)
      steps[node * kLanes + k] = static_cast<float>(values[k == 0 ? 0 : 1 + models[k - 1]]);
  });

  const BinRouter router(grown, binned);
  workers.run_ranges(rows_, kStep, [&](size_t first, size_t last, size_t) {
    uint8_t leaves[kBlock];
    for (size_t begin = first; begin < last; begin += kBlock) {
      const size_t count = std::min(kBlock, last - begin);
      router.route(begin, count, leaves);
      with_fixed_size<kMostRoundModels>(models.size(), [&](auto size) {
        add_steps<size()>(steps.data(), leaves, setting_.logits.of(group, begin), width - 1,
                          models.data(), count, scores_.data() + group * rows_ + begin);
      });
    }
  });
  return {std::move(grown.parts), std::move(gains)};
}

}  // namespace combitree
