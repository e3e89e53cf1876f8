#include "combination/round_pool.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "combination/exact_search.hpp"

namespace combitree {
namespace {

// Row i of a Newton block is u_i times (h u_i, ..., h u_last, g). Each is written as one whole
// vector, whose excess the next one overwrites. Two passes, since a vector cannot be read quickly
// straight after its entries were written one by one.
template <size_t kModels>
COMBITREE_KERNEL void products(const Logits* logits, const RoundInputs* inputs, Weights weights,
                               Rows block, size_t width, float* __restrict out) {
  const float* all = logits->of(inputs->group, 0);
  const size_t stride = logits->models(), *models = inputs->models.data();
  const float one = inputs->fit_intercept ? 1 : 0;
  float u[kPoolBlock][kModels + 1], scaled[(kPoolBlock + 1) * kLanes];
  std::fill_n(scaled, (block.size + 1) * kLanes, 0.0f);
  for (size_t n = 0; n < block.size; ++n) {
    const auto [g, h] = inputs->slopes[block[n]];
    for (size_t i = 0; i <= kModels; ++i) {
      u[n][i] = i == 0 ? one : all[block[n] * stride + models[i - 1]];
      scaled[n * kLanes + i] = h * u[n][i];
    }
    scaled[n * kLanes + kModels + 1] = g;
  }
  for (size_t n = 0; n < block.size; ++n, out += width) {
    out[0] = static_cast<float>(weights[block[n]]);
    float* row = out + 1;
    for (size_t i = 0; i <= kModels; row += kModels + 2 - i++)
      COMBITREE_LANES for (size_t j = 0; j < kLanes; ++j) row[j] =
          u[n][i] * scaled[n * kLanes + i + j];
    COMBITREE_LANES for (size_t j = 0; j < kLanes; ++j) row[j] = 0;
  }
}

}  // namespace

RoundPool::RoundPool(Weights weights, const Logits& logits, const Ridge& ridge, RoundInputs inputs)
    : weights_(weights), logits_(logits), inputs_(std::move(inputs)) {
  const GramShape gram = shape();
  criterion_ = {std::vector<float>(gram.width<float>()), 1e-3, inputs_.chance_gain};
  for (size_t i = 0; i + 1 < gram.dim; ++i)
    criterion_.prior[1 + gram.at(i, i)] = static_cast<float>(ridge.own(i));
}

Leaf<float> RoundPool::fit(const Leaf<float>*, Rows rows, Workers&) const {
  Leaf<float> leaf;
  leaf.weight = weights_.total(rows);
  leaf.criterion = criterion_;
  return leaf;
}

size_t RoundPool::statistics(const Leaf<float>&, Rows block, float* out, Row* kept,
                             std::vector<double>&) const {
  with_fixed_size<kMostRoundModels>(inputs_.models.size(), [&](auto models) {
    dispatch<products<models()>>(&logits_, &inputs_, weights_, block, shape().width<float>(), out);
  });
  if (kept) std::copy(block.begin(), block.end(), kept);
  return block.size;
}

void RoundPool::step(Rows rows, double rate, Workers& workers, double* coefficients) const {
  constexpr int kMost = kMostRoundModels + 1;
  using Matrix = Eigen::Matrix<double, kMost, kMost>;
  const GramShape gram = shape();
  const std::vector<float> sums = total_statistics<float>(*this, {}, rows, workers);
  Matrix curvature = Matrix::Identity();
  Eigen::Vector<double, kMost> change = Eigen::Vector<double, kMost>::Zero();
  const size_t inputs = gram.dim - 1;
  for (size_t i = 0; i < inputs; ++i) {
    for (size_t j = i; j < inputs; ++j) curvature(j, i) = sums[1 + gram.at(i, j)];
    curvature(i, i) = curvature(i, i) * (1 + 1e-5) + criterion_.prior[1 + gram.at(i, i)];
    change[i] = rate * sums[1 + gram.at(i, inputs)];
  }
  change = curvature.llt().solve(change).eval();
  coefficients[0] = change[0];
  for (size_t k = 0; k + 1 < inputs; ++k) coefficients[1 + inputs_.models[k]] = change[1 + k];
}

}  // namespace combitree
