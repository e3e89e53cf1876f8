#include "combination/inputs.hpp"

#include <algorithm>

#include "runtime/memory.hpp"

namespace combitree {
namespace {

Row row_at(Rows only, size_t position) {
  return only.data ? only[position] : static_cast<Row>(position);
}

void scatter(const double* values, Rows rows, float* out) {
  for (size_t i = 0; i < rows.size; ++i) out[rows[i]] = static_cast<float>(values[i]);
}

template <size_t kModels>
void gather(const float* all, size_t models, Rows rows, size_t stride, float* out) {
  if (kModels) models = kModels;
  for (size_t i = 0; i < rows.size; ++i)
    for (size_t k = 0; k < models; ++k) out[k * stride + i] = all[rows[i] * models + k];
}

COMBITREE_KERNEL void add_scores(const float* u, const double* coefficients, size_t inputs,
                                 size_t stride, float* __restrict scores) {
  for (size_t j = 0; j < inputs; ++j, u += stride) {
    const auto coefficient = static_cast<float>(coefficients[j]);
    for (size_t i = 0; i < stride; ++i) scores[i] += coefficient * u[i];
  }
}

}  // namespace

Inputs::Inputs(const Loss& loss, const Observations& seen, Workers& workers, Rows only)
    : loss_(loss), rows_(seen.predictions.rows), models_(loss.terms()), outputs_(loss.outputs()) {
  require_memory(4.0 * rows_ * (models_ + 1) * outputs_, "keeping the models' predictions");
  values_ = Aligned<float>(rows_ * models_ * outputs_);
  targets_ = Aligned<float>(stride() * loss.targets());
  for (size_t line = 0; line < loss.targets(); ++line)
    std::fill_n(targets_.data() + line * stride() + rows_, stride() - rows_, 0.0f);
  if (seen.target.weights.data || loss.changes_weights()) weights_ = Aligned<float>(rows_);
  const size_t block = std::clamp<size_t>(8192 / (models_ * loss.width()), 1, kLeafBlock);
  workers.run_ranges(
      only.data ? only.size : rows_, 16 * block, [&](size_t first, size_t last, size_t) {
        std::vector<double> scratch, targets(block * loss.targets());
        Row rows[kLeafBlock];
        double y[kLeafBlock], weights[kLeafBlock];
        for (size_t begin = first; begin < last; begin += block) {
          const size_t count = std::min(block, last - begin), models = models_;
          for (size_t i = 0; i < count; ++i) rows[i] = row_at(only, begin + i);
          Reading reading(loss.formula(), {rows, count}, scratch);
          loss.load(seen.predictions, reading);
          loss.transform(reading);
          seen.target.values.gather(rows, count, y);
          for (size_t i = 0; i < count; ++i) weights[i] = seen.target.weights[rows[i]];
          loss.prepare(reading, y, targets.data(), weights);
          for (size_t line = 0; line < outputs_ * models; ++line) {
            float* out = values_.data() + line / models * rows_ * models + line % models;
            for (size_t i = 0; i < count; ++i)
              out[rows[i] * models] = static_cast<float>(reading.inputs[line * count + i]);
          }
          for (size_t line = 0; line < loss.targets(); ++line)
            scatter(&targets[line * count], reading.rows, targets_.data() + line * stride());
          if (weights_.size()) scatter(weights, reading.rows, weights_.data());
        }
      });
  if (loss.changes_weights()) rescale_weights(seen, only);
}

// Keeps the sum of the squared weights over their sum, which is what a row's evidence weighs
// (Kish).
void Inputs::rescale_weights(const Observations& seen, Rows only) {
  double given[2] = {}, changed[2] = {};
  float* weights = weights_.data();
  const size_t count = only.data ? only.size : rows_;
  for (size_t i = 0; i < count; ++i) {
    const Row row = row_at(only, i);
    const double before = seen.target.weights[row], after = weights[row];
    given[0] += before, given[1] += before * before;
    changed[0] += after, changed[1] += after * after;
  }
  if (!(changed[1] > 0)) return;
  const auto factor = static_cast<float>(given[1] / given[0] * changed[0] / changed[1]);
  for (size_t i = 0; i < count; ++i) weights[row_at(only, i)] *= factor;
}

void Block::allocate(const Inputs& all, Scratch& scratch) {
  const size_t lines = outputs * (inputs + 3) + all.loss().targets() + 4;
  u = scratch.floats.at_least(lines * stride + inputs * kLanes);
  g = u + outputs * inputs * stride;
  h = g + outputs * stride;
  scores_ = h + outputs * stride;
  targets_ = scores_ + outputs * stride;
  value = targets_ + all.loss().targets() * stride;
  weight = value + stride;
  spare = weight + stride;
  for (float* line = u; rows.size < stride && line != spare; line += stride)
    std::fill_n(line + stride - kLanes, kLanes, 0.0f);
}

Block::Block(const Inputs& all, Rows some, bool intercept, Scratch& scratch)
    : rows(some), outputs(all.outputs()), inputs(all.models() + 1), stride(whole_lanes(some.size)) {
  allocate(all, scratch);
  for (size_t output = 0; output < outputs; ++output) {
    float* own = u + output * inputs * stride;
    std::fill_n(own, stride, intercept ? 1.0f : 0.0f);
    with_fixed_size<6>(inputs - 1, [&](auto models) {
      gather<models()>(all.of(output, 0), inputs - 1, rows, stride, own + stride);
    });
  }
  for (size_t line = 0; line < all.loss().targets(); ++line)
    gather<1>(all.targets() + line * all.stride(), 1, rows, stride, targets_ + line * stride);
  for (size_t i = 0; i < rows.size; ++i) weight[i] = all.weight(rows[i]);
}

Block::Block(const Inputs& all, Rows some, bool intercept, size_t output,
             const std::vector<size_t>& models, Scratch& scratch)
    : rows(some), outputs(1), inputs(models.size() + 1), stride(whole_lanes(some.size)) {
  allocate(all, scratch);
  std::fill_n(u, stride, intercept ? 1.0f : 0.0f);
  for (size_t k = 0, step = all.models(); k < models.size(); ++k) {
    const float* own = all.of(output, 0) + models[k];
    for (size_t i = 0; i < rows.size; ++i) u[(k + 1) * stride + i] = own[rows[i] * step];
  }
}

void Block::evaluate(const Inputs& all, const double* coefficients, bool is_root) {
  std::fill_n(scores_, outputs * stride, 0.0f);
  for (size_t output = 0; output < outputs; ++output) {
    float* own = scores_ + output * stride;
    for (size_t i = 0; all.batches && (is_root || !all.offsets_only_at_root) && i < rows.size; ++i)
      own[i] = all.offset(output, rows[i]);
    dispatch<add_scores>(+(u + output * inputs * stride), coefficients + output * inputs, inputs,
                         stride, own);
  }
  all.loss().slopes({stride, stride, scores_, targets_, g, h, value});
}

double Block::total(const float* line) const {
  return dispatch<lane_dot<float>>(line, static_cast<const float*>(weight), stride);
}

}  // namespace combitree
