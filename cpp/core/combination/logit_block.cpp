#include "combination/logit_block.hpp"

#include <algorithm>
#include <cmath>

namespace combitree {
namespace {

// On entry `likelihood` holds each row's group, or -1 for the first of two classes.
COMBITREE_KERNEL void evaluate(LogitBlock block, const double* coefficients) {
  const size_t count = block.stride;
  for (size_t group = 0; group < block.groups; ++group) {
    double* __restrict score = block.g + group * count;
    std::fill_n(score, count, 0.0);
    for (size_t j = group * block.inputs; j < (group + 1) * block.inputs; ++j)
      for (size_t i = 0; i < count; ++i) score[i] += coefficients[j] * block.u[j * count + i];
  }
  softmax(block.g, block.groups, count, count);
  double* __restrict label = block.spare;
  double* __restrict likelihood = block.likelihood;
  double* __restrict importance = block.importance;
  for (size_t i = 0; i < count; ++i) {
    label[i] = likelihood[i];
    likelihood[i] = 1 - block.g[i];
    importance[i] = 0;
  }
  for (size_t group = 0; group < block.groups; ++group) {
    double* __restrict g = block.g + group * count;
    double* __restrict h = block.h + group * count;
    const auto own = static_cast<double>(group);
    COMBITREE_LANES for (size_t i = 0; i < count; ++i) {
      const double p = g[i], earlier = likelihood[i];
      likelihood[i] = label[i] == own ? p : earlier;
      g[i] = (label[i] == own ? 1 : 0) - p;
      h[i] = p * (1 - p);
      importance[i] += g[i] * g[i] + h[i];
    }
  }
  for (size_t i = 0; i < count; ++i) importance[i] = block.weight[i] * std::sqrt(importance[i]);
}

COMBITREE_KERNEL double total_loss(LogitBlock block) {
  for (size_t i = 0; i < block.stride; ++i) block.spare[i] = lane_log(block.likelihood[i] + 1e-300);
  return -lane_dot(block.spare, block.weight, block.stride);
}

COMBITREE_KERNEL void add_products(LogitBlock block, double* moments, bool with_curvature) {
  const size_t count = block.stride;
  double* __restrict scaled = block.spare;
  double* __restrict pull = block.spare + count;
  for (size_t group = 0; group < block.groups; ++group, ++moments) {
    const double* u = block.u + group * block.inputs * count;
    const double *g = block.g + group * count, *h = block.h + group * count;
    for (size_t i = 0; i < count; ++i) pull[i] = block.weight[i] * g[i];
    for (size_t j = 0; j < block.inputs; ++j) {
      if (with_curvature) {
        for (size_t i = 0; i < count; ++i) scaled[i] = block.weight[i] * h[i] * u[j * count + i];
        for (size_t k = j; k < block.inputs; ++k)
          moments[k - j] += lane_dot(scaled, u + k * count, count);
      }
      moments += block.inputs - j;
      *moments++ += lane_dot(pull, u + j * count, count);
    }
  }
}

template <size_t kModels>
void gather_logits(const float* logits, size_t models, Rows rows, size_t stride, double* out) {
  if (kModels) models = kModels;
  for (size_t i = 0; i < rows.size; ++i)
    for (size_t k = 0; k < models; ++k) out[k * stride + i] = logits[rows[i] * models + k];
  for (size_t k = 0; k < models; ++k)
    std::fill(out + k * stride + rows.size, out + (k + 1) * stride, 0.0);
}

}  // namespace

LogitBlock::LogitBlock(const Problem& problem, const Logits& logits, bool fit_intercept,
                       const double* coefficients, Rows rows, std::vector<double>& scratch)
    : groups(logits.groups()), inputs(logits.models() + 1), stride(whole_lanes(rows.size)) {
  scratch.resize(std::max(scratch.size(), (groups * (inputs + 2) + 5) * stride));
  u = scratch.data();
  g = u + groups * inputs * stride;
  h = g + groups * stride;
  weight = h + groups * stride;
  importance = weight + stride;
  likelihood = importance + stride;
  spare = likelihood + stride;
  for (size_t group = 0; group < groups; ++group) {
    double* own = u + group * inputs * stride;
    std::fill_n(own, stride, fit_intercept ? 1.0 : 0.0);
    with_fixed_size<6>(inputs - 1, [&](auto models) {
      gather_logits<models()>(logits.of(group, 0), inputs - 1, rows, stride, own + stride);
    });
  }
  for (size_t i = 0; i < rows.size; ++i) {
    weight[i] = problem.weights[rows[i]];
    likelihood[i] = problem.labels[rows[i]] - (groups == 1);
  }
  for (size_t i = rows.size; i < stride; ++i) weight[i] = likelihood[i] = 0;
  dispatch<evaluate>(*this, coefficients);
}

double LogitBlock::loss() const { return dispatch<total_loss>(*this); }

void LogitBlock::add_moments(double* moments, bool with_curvature) const {
  dispatch<add_products>(*this, moments, with_curvature);
}

}  // namespace combitree
