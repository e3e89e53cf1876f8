#include "combination/fit/booster.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "combination/fit/bin_routing.hpp"
#include "combination/tuning.hpp"

namespace combitree {
namespace {

constexpr size_t kBlock = 1024;

// Rows a task: enough to repay it, and at most 64 tasks.
size_t step_for(size_t rows) {
  return kBlock * std::max<size_t>(2, Workers::ranges(rows, 64 * kBlock));
}

// `count` of the numbers below `total`, ascending.
template <class Index>
std::vector<Index> choose(size_t count, size_t total, Random& random) {
  std::vector<Index> chosen;
  for (size_t i = 0; chosen.size() < count; ++i)
    if (random.below(total - i) < count - chosen.size()) chosen.push_back(static_cast<Index>(i));
  return chosen;
}

// Calls visit(row) for the rows of an ascending list that lie in [begin, end).
template <class Visit>
void for_each_within(const std::vector<Row>& rows, size_t begin, size_t end, Visit visit) {
  for (auto at = std::lower_bound(rows.begin(), rows.end(), begin); at != rows.end() && *at < end;
       ++at)
    visit(*at);
}

template <size_t kModels>
void add_steps(const float* steps, const uint8_t* nodes, const float* u, size_t stride,
               const size_t* models, size_t count, float* __restrict scores) {
  for (size_t i = 0; i < count; ++i, u += stride) {
    const float* step = steps + nodes[i] * kLanes;
    float change = step[0];
    for (size_t k = 0; k < kModels; ++k) change += step[k + 1] * u[models[k]];
    scores[i] += change;
  }
}

// A training row is taken with probability proportional to sqrt(g^2 + h), so those that the blend
// is already sure of and right about cost almost nothing. Writes 1 / that probability, or 0 if it
// is not taken. Adds to `totals` the training rows' importance, g^2 and h.
COMBITREE_KERNEL void draw(const float* g, const float* h, const float* trains, size_t count,
                           float rate, uint32_t counter, float* __restrict stands_for,
                           double* totals) {
  float importance[kBlock], squares[kBlock];
  COMBITREE_LANES for (size_t i = 0; i < count; ++i) {
    uint32_t bits = (counter + static_cast<uint32_t>(i)) * 0x9e3779b1u;
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    squares[i] = g[i] * g[i];
    importance[i] = std::sqrt(squares[i] + h[i]);
    const float wanted = trains[i] * importance[i] * rate, chance = wanted < 1 ? wanted : 1,
                inverse = 1 / chance;
    const float uniform = (static_cast<float>(static_cast<int32_t>(bits >> 9)) + 0.5f) * 0x1p-23f;
    stands_for[i] = uniform < chance ? inverse : 0;
  }
  totals[0] += lane_dot<float>(importance, trains, count);
  totals[1] += lane_dot<float>(squares, trains, count);
  totals[2] += lane_dot<float>(h, trains, count);
}

}  // namespace

Booster::Booster(const Fit& fit, RoundOptions options, const Fold* fold, std::vector<double> start)
    : fit_(fit),
      inputs_(*fit.inputs),
      options_(options),
      fold_(fold),
      start_(std::move(start)),
      importance_(inputs_.outputs()),
      scores_(inputs_.outputs() * inputs_.stride()),
      g_(scores_.size()),
      h_(scores_.size()) {
  const size_t models = inputs_.models(), stride = inputs_.stride();
  fit.workers.run_ranges(stride, step_for(stride), [&](size_t begin, size_t end, size_t) {
    for (size_t output = 0; output < inputs_.outputs(); ++output) {
      const double* own = &start_[output * (models + 1)];
      for (size_t row = begin; row < end; ++row)
        scores_.data()[output * stride + row] =
            row >= inputs_.rows()
                ? 0
                : static_cast<float>(std::inner_product(
                      own + 1, own + 1 + models, inputs_.of(output, row),
                      own[0] + (inputs_.offsets_only_at_root ? 0 : inputs_.offset(output, row))));
    }
  });
}

BlockSums Booster::refresh() {
  const size_t stride = inputs_.stride(), step = step_for(stride);
  std::vector<BlockSums> parts(Workers::ranges(stride, step));
  fit_.workers.run_ranges(stride, step, [&](size_t first, size_t last, size_t) {
    BlockSums sums{};
    float value[kBlock];
    for (size_t begin = first; begin < last; begin += kBlock) {
      const size_t end = std::min(last, begin + kBlock);
      for (size_t at = begin; at < end; at += kMostSlopeRows)
        fit_.loss->slopes({std::min(kMostSlopeRows, end - at), stride, scores_.data() + at,
                           inputs_.targets() + at, g_.data() + at, h_.data() + at,
                           value + (at - begin)});
      const float* weights = inputs_.weights();
      for (size_t line = 0; weights && line < scores_.size(); line += stride)
        for (float* slopes : {g_.data() + line, h_.data() + line})
          std::transform(weights + begin, weights + std::min(end, inputs_.rows()), slopes + begin,
                         slopes + begin, std::multiplies<>());
      if (fold_)
        for_each_within(fold_->held_out, begin, end, [&](Row row) {
          sums[fit_.problem.validation.block(row)] += inputs_.weight(row) * value[row - begin];
        });
    }
    parts[first / step] = sums;
  });
  for (size_t i = 1; i < parts.size(); ++i) add_to(parts[0].data(), parts[i].data(), kBlocks);
  return parts[0];
}

Booster::Sample Booster::sample_rows(size_t output, uint32_t seed, Row* out) {
  const size_t rows = inputs_.rows(), step = step_for(rows),
               train = fold_ ? fold_->train.size() : fit_.rows.size();
  float *g = g_.data() + output * inputs_.stride(), *h = h_.data() + output * inputs_.stride();
  if (importance_[output] == 0) importance_[output] = 0.5 * train / inputs_.outputs();
  const double budget = tuning::kRoundBase + tuning::kRoundRate * std::sqrt(train);
  const auto rate =
      static_cast<float>(std::min(tuning::kMostSampling, budget / importance_[output]));

  struct Part {
    size_t taken = 0;
    double totals[3] = {};
  };
  std::vector<Part> parts(Workers::ranges(rows, step));
  fit_.workers.run_ranges(rows, step, [&](size_t first, size_t last, size_t) {
    Part part;
    for (size_t begin = first; begin < last; begin += kBlock) {
      const size_t count = std::min(kBlock, last - begin);
      float trains[kBlock], stands_for[kBlock];
      std::fill(trains + count, trains + whole_lanes(count), 0.0f);
      if (fold_)
        std::transform(fold_->roles + begin, fold_->roles + begin + count, trains,
                       [](int8_t role) { return role == kTrain; });
      else
        std::fill_n(trains, count, 1.0f);
      dispatch<draw>(g + begin, h + begin, +trains, whole_lanes(count), rate,
                     static_cast<uint32_t>(seed + begin), +stands_for, +part.totals);
      uint32_t places[kBlock], taken = 0;
      for (uint32_t i = 0; i < count; taken += stands_for[i++] > 0) places[taken] = i;
      for (const uint32_t i : Rows(places, taken)) {
        out[first + part.taken++] = static_cast<Row>(begin + i);
        g[begin + i] *= stands_for[i], h[begin + i] *= stands_for[i];
      }
    }
    parts[first / step] = part;
  });
  Part& all = parts[0];
  for (size_t i = 1; i < parts.size(); all.taken += parts[i++].taken) {
    std::memmove(out + all.taken, out + i * step, parts[i].taken * sizeof(Row));
    add_to(all.totals, parts[i].totals, 3);
  }
  importance_[output] = all.totals[0];
  return {{out, all.taken}, all.totals[2] > 0 ? all.totals[1] / all.totals[2] : 1};
}

std::vector<float> Booster::apply(const Round& round, const std::vector<Split>& splits,
                                  const std::vector<float>& steps) {
  const size_t rows = inputs_.rows(), step = step_for(rows),
               size = fold_ ? splits.size() * kBlocks * kLanes : 0;
  std::vector<std::vector<float>> parts(Workers::ranges(rows, step));
  fit_.workers.run_ranges(rows, step, [&](size_t first, size_t last, size_t) {
    std::vector<float>& gradients = parts[first / step];
    gradients.resize(size);
    uint8_t leaves[kBlock];
    for (size_t begin = first; begin < last; begin += kBlock) {
      const size_t count = std::min(kBlock, last - begin);
      route_by_bins(splits, fit_.binned, begin, count, leaves);
      with_fixed_size<tuning::kMostRoundModels>(round.models.size(), [&](auto models) {
        add_steps<models()>(steps.data(), leaves, inputs_.of(round.output, begin), inputs_.models(),
                            round.models.data(), count,
                            scores_.data() + round.output * inputs_.stride() + begin);
        if (!fold_) return;
        for_each_within(fold_->held_out, begin, begin + count, [&](Row row) {
          float* sum =
              &gradients[(leaves[row - begin] * kBlocks + fit_.problem.validation.block(row)) *
                         kLanes];
          const float g = round.g[row], *u = inputs_.of(round.output, row);
          sum[0] += g;
          for (size_t k = 0; k < models; ++k) sum[k + 1] += g * u[round.models[k]];
        });
      });
    }
  });
  for (size_t i = 1; i < parts.size(); ++i)
    dispatch<add_to<float>>(parts[0].data(), +parts[i].data(), size);
  return std::move(parts[0]);
}

Correction Booster::add_tree(size_t output, Random random, BoostScratch& scratch) {
  const size_t models = inputs_.models(), slots = fit_.binned.slots(),
               first = output * inputs_.stride();
  const Sample sample = sample_rows(output, static_cast<uint32_t>(random.bits()),
                                    scratch.sample.at_least(inputs_.rows()));
  const Round round{output,
                    choose<size_t>(std::min(tuning::kMostRoundModels, models), models, random),
                    g_.data() + first, h_.data() + first, sample.dispersion};
  const NewtonLeaf solver(inputs_, fit_.leaf_options(options_.shrinkage), round);
  GrowOptions growth{fit_.options.max_leaves, fit_.options.min_leaf, false, tuning::kBoundaryStep,
                     random.bits()};
  growth.slots =
      choose<uint32_t>(static_cast<size_t>(std::ceil(tuning::kColumnShare * slots)), slots, random);
  Grown<float> grown = scratch.grower.grow(solver, sample.rows, growth);

  const size_t nodes = grown.splits.size();
  Correction found{std::move(grown.parts), {}};
  found.parts.width = models + 1;
  found.parts.values.assign(nodes * (models + 1), 0);
  std::vector<float> steps(nodes * kLanes);
  for (size_t node = 0; node < nodes; ++node) {
    float* step = &steps[node * kLanes];
    if (!grown.sums[node].empty()) solver.step(grown.sums[node].data(), step);
    for (size_t k = 0; k <= round.models.size(); ++k)
      found.parts.values[node * (models + 1) + (k == 0 ? 0 : 1 + round.models[k - 1])] = step[k] *=
          static_cast<float>(options_.learning_rate);
  }

  // A split's credit is what its children's steps gain over its own.
  std::vector<float> gradients = apply(round, grown.splits, steps);
  for (size_t node = nodes; fold_ && node-- > 0;) {
    const Node& split = found.parts.nodes[node];
    if (split.is_leaf()) continue;
    BlockSums& credit = found.credits.try_emplace(split.rule.feature, BlockSums{}).first->second;
    for (const int32_t child : {split.left, split.right}) {
      float change[kLanes];
      for (size_t k = 0; k < kLanes; ++k)
        change[k] = steps[child * kLanes + k] - steps[node * kLanes + k];
      const float* own = &gradients[child * kBlocks * kLanes];
      for (size_t block = 0; block < kBlocks; ++block)
        credit[block] += lane_dot<float>(change, own + block * kLanes, kLanes);
      add_to(&gradients[node * kBlocks * kLanes], own, kBlocks * kLanes);
    }
  }
  return found;
}

}  // namespace combitree
