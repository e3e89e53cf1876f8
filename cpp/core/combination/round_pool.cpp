#include "combination/round_pool.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "combination/exact_search.hpp"

namespace combitree {
namespace {

template <size_t kModels>
COMBITREE_KERNEL void products(const Logits* logits, const RoundInputs* inputs, Weights weights,
                               Rows block, size_t width, float* out) {
  const float* all = logits->of(inputs->group, 0);
  const size_t stride = logits->models(), *models = inputs->models.data();
  float u[kModels + 1] = {inputs->fit_intercept ? 1.0f : 0.0f};
  for (const Row row : block) {
    COMBITREE_PREFETCH(all + row * stride);
    COMBITREE_PREFETCH(inputs->slopes + row);
  }
  for (const Row row : block) {
    for (size_t k = 0; k < kModels; ++k) u[k + 1] = all[row * stride + models[k]];
    std::fill_n(out + width - kLanes, kLanes, 0.0f);
    out[0] = static_cast<float>(weights[row]);
    newton_product<kModels + 1>(u, inputs->slopes[row].g, inputs->slopes[row].h, out + 1);
    out += width;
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
