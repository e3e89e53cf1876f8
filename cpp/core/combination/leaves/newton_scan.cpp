// NewtonLeaf's part in the split search. Its fitting is in newton.cpp.

#include <algorithm>
#include <cmath>
#include <utility>

#include "combination/leaves/newton.hpp"
#include "combination/tuning.hpp"
#include "grow/axes.hpp"
#include "runtime/random.hpp"

namespace combitree {
namespace {

// Line i of a Newton block is u_i times (h u_i, ..., h u_last, g). Each is written as one whole
// vector, whose excess the next one overwrites. Two passes, since a vector cannot be read quickly
// straight after its entries were written one by one. A row's count is its `value`.
template <size_t kInputs>
COMBITREE_KERNEL void full_products(const Block* block, size_t width, float* __restrict out) {
  const size_t outputs = block->outputs, stride = block->stride, total = block->rows.size * outputs;
  const float *u = block->u, *g = block->g, *h = block->h, *counts = block->value;
  float scaled[(kLeafBlock + 1) * kLanes] = {};
  const float* inputs[kLeafBlock];
  float* starts[kLeafBlock];
  for (size_t done = 0, n = 0, output = 0; done < total; done += kLeafBlock) {
    const size_t count = std::min(kLeafBlock, total - done);
    for (size_t at = 0; at < count; ++at) {
      inputs[at] = u + output * kInputs * stride + n;
      starts[at] = out + n * width + GramShape{1, kInputs + 1}.start(output);
      for (size_t i = 0; i < kInputs; ++i)
        scaled[at * kLanes + i] = h[output * stride + n] * inputs[at][i * stride];
      scaled[at * kLanes + kInputs] = g[output * stride + n];
      if (++output == outputs) output = 0, ++n;
    }
    for (size_t at = 0; at < count; ++at) {
      float* line = starts[at];
      for (size_t i = 0; i < kInputs; line += kInputs + 1 - i++) {
        const float input = inputs[at][i * stride];
        COMBITREE_LANES for (size_t j = 0; j < kLanes; ++j) line[j] =
            input * scaled[at * kLanes + i + j];
      }
      COMBITREE_LANES for (size_t j = 0; j < kLanes; ++j) line[j] = 0;
    }
  }
  for (size_t n = 0; n < block->rows.size; ++n) out[n * width] = counts[n];
}

void diagonal_products(const Block& block, size_t width, float* out) {
  for (size_t n = 0; n < block.rows.size; ++n, out += width) {
    std::fill_n(out + width - kLanes, kLanes, 0.0f);
    out[0] = block.value[n];
    float* next = out + 1;
    const float* u = block.u + n;
    for (size_t output = 0; output < block.outputs; ++output) {
      const float g = block.g[output * block.stride + n], h = block.h[output * block.stride + n];
      for (size_t i = 0; i < block.inputs; ++i, u += block.stride, next += 3)
        next[0] = h * *u * *u, next[1] = g * *u, next[2] = 0;
    }
  }
}

}  // namespace

bool NewtonLeaf::scans_full_matrix() const { return inputs_ <= tuning::kMostFullInputs; }

GramShape NewtonLeaf::shape() const {
  return scans_full_matrix() ? GramShape{outputs_, inputs_ + 1} : GramShape{outputs_ * inputs_, 2};
}

void NewtonLeaf::prepare_scan(Leaf<float>& leaf, const Leaf<float>* parent, const Moments& moments,
                              size_t rows) const {
  const GramShape gram = shape(), full{outputs_, inputs_ + 1};
  const bool many = inputs_ > tuning::kManyInputs;
  const double scanned = (tuning::kScanBase + tuning::kScanRate * std::sqrt(rows)) / (many ? 3 : 1);
  leaf.sampling = rows > 2 * scanned && moments.importance > 0 ? scanned / moments.importance : 0;
  leaf.seed = rows;
  leaf.criterion.least_gain = 1e-3;
  leaf.criterion.chance_gain = moments.curvature > 0 ? moments.squares / moments.curvature : 1;
  leaf.criterion.prior.resize(gram.width<float>());
  for (size_t block = 0; block < gram.blocks; ++block)
    for (size_t i = 0; i + 1 < gram.dim; ++i)
      leaf.criterion.prior[gram.start(block) + gram.at(i, i)] =
          scans_full_matrix() ? static_cast<float>(ridge_.own(i)) : 1;
  if (scans_full_matrix()) return;
  if (parent && many) {
    leaf.axes = parent->axes;
    return;
  }
  // Axes in which the penalty is the identity and the region's curvature is diagonal.
  std::vector<float> axes;
  Eigen::VectorXd units(inputs_);
  Eigen::MatrixXd newton(inputs_ + 1, inputs_ + 1);
  for (size_t i = 0; i < inputs_; ++i) units[i] = 1 / std::sqrt(ridge_.own(i));
  for (size_t output = 0; output < outputs_; ++output) {
    unpack(&moments.blocks[output * full.packed()], newton);
    append_axes(units.asDiagonal() * newton.topLeftCorner(inputs_, inputs_) * units.asDiagonal(),
                units, axes);
  }
  leaf.axes = std::make_shared<const std::vector<float>>(std::move(axes));
}

Block NewtonLeaf::block_of(const Leaf<float>& leaf, Rows rows, Scratch& scratch) const {
  if (round_) {
    Block block(data_, rows, options_.fit_intercept, round_->output, round_->models, scratch);
    for (size_t i = 0; i < rows.size; ++i)
      block.g[i] = round_->g[rows[i]], block.h[i] = round_->h[rows[i]];
    return block;
  }
  Block block(data_, rows, options_.fit_intercept, scratch);
  block.evaluate(data_, leaf.coefficients.data());
  return block;
}

// In a large region, a row is scanned with probability proportional to its importance, and then
// counts for all that it stands for.
size_t NewtonLeaf::statistics(const Leaf<float>& leaf, Rows rows, float* out, Row* kept,
                              Scratch& scratch) const {
  Block block = block_of(leaf, rows, scratch);
  float stands_for[kLeafBlock];
  const bool sampled = kept && leaf.sampling > 0;
  if (sampled) {
    write_importance(block, block.spare);
    size_t count = 0;
    for (size_t i = 0; i < rows.size; ++i) {
      const double chance = std::min(1.0, block.spare[i] * leaf.sampling);
      kept[count] = rows[i];
      stands_for[count] = static_cast<float>(1 / chance);
      count += Random::of(rows[i], leaf.seed) < chance;
    }
    if (count == 0) return 0;
    block = block_of(leaf, {kept, count}, scratch);
    const auto most = static_cast<float>(std::max(1.0, options_.min_leaf / tuning::kLeastSampled));
    for (size_t i = 0; i < count; ++i)
      block.weight[i] *= stands_for[i], block.value[i] = std::min(stands_for[i], most);
  } else {
    if (kept) std::copy(rows.begin(), rows.end(), kept);
    std::fill_n(block.value, rows.size, 1.0f);
  }
  for (size_t first = 0; !round_ && first < outputs_ * block.stride; first += block.stride)
    for (size_t i = 0; i < block.stride; ++i)
      block.g[first + i] *= block.weight[i], block.h[first + i] *= block.weight[i];

  const size_t width = shape().width<float>();
  if (!scans_full_matrix()) {
    for (size_t first = 0; first < outputs_ * inputs_; first += inputs_)
      project(leaf.axes->data() + first * inputs_, inputs_, block.stride,
              block.u + first * block.stride, block.spare);
    diagonal_products(block, width, out);
    return block.rows.size;
  }
  with_fixed_size<tuning::kMostFullInputs>(inputs_, [&](auto inputs) {
    if constexpr (inputs() > 1)
      dispatch<full_products<inputs()>>(&std::as_const(block), width, out);
  });
  return block.rows.size;
}

}  // namespace combitree
