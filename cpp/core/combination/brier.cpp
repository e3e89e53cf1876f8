#include "combination/brier.hpp"

#include <algorithm>

#include "combination/axes.hpp"
#include "combination/weights.hpp"

namespace combitree {
namespace {

constexpr size_t kMostFullModels = 12;

Eigen::MatrixXd unpacked(const double* gram, GramShape shape) {
  Eigen::MatrixXd matrix(shape.dim, shape.dim);
  unpack(gram, matrix);
  return matrix;
}

// The error matrix, e e', from the Gram matrix of v: e_k = v_k + v_K for k < K, and e_K = v_K.
Eigen::MatrixXd error_matrix(const double* gram, GramShape shape) {
  const auto last = static_cast<Eigen::Index>(shape.dim) - 1;
  Eigen::MatrixXd matrix = unpacked(gram, shape);
  matrix.topRows(last).rowwise() += matrix.row(last);
  matrix.leftCols(last).colwise() += matrix.col(last);
  return matrix;
}

template <size_t kDim>
COMBITREE_KERNEL void products(const double* vectors, size_t stride, GramShape shape, Rows block,
                               Weights weights, double* out) {
  const size_t dim = kDim ? kDim : shape.dim, width = shape.width<double>();
  double v[kDim ? kDim : kMostModels];
  for (size_t i = 0; i < block.size; ++i, out += width) {
    std::fill_n(out + width - 4, 4, 0.0);
    out[0] = weights[block[i]];
    for (size_t group = 0; group < shape.blocks; ++group) {
      for (size_t k = 0; k < dim; ++k) v[k] = vectors[(group * dim + k) * stride + i];
      outer_product<kDim>(v, dim, out[0], out + shape.start(group));
    }
  }
}

}  // namespace

BrierPool::BrierPool(const Problem& problem, double shrinkage, bool exact)
    : problem_(problem),
      shrinkage_(shrinkage),
      full_{problem.probas.groups(), problem.probas.models()},
      diagonal_(!exact && full_.dim > kMostFullModels) {}

GramShape BrierPool::shape() const {
  return diagonal_ ? GramShape{full_.blocks * (full_.dim - 1), 2} : full_;
}

double* BrierPool::vectors(Rows block, std::vector<double>& scratch) const {
  const Probas& probas = problem_.probas;
  const size_t stride = whole_lanes(block.size), last = probas.models() - 1;
  scratch.resize((probas.models() * (probas.classes + probas.groups()) + 2) * stride);
  probas.read(block, stride, scratch.data());
  double* vectors = scratch.data() + probas.columns.size() * stride;
  for (size_t group = 0; group < probas.groups(); ++group) {
    const auto own = static_cast<int32_t>(probas.class_of(group));
    const auto p = [&](size_t k) { return scratch.data() + (k * probas.classes + own) * stride; };
    double* v = vectors + group * probas.models() * stride;
    for (size_t k = 0; k < last; ++k, v += stride)
      std::transform(p(last), p(last) + stride, p(k), v, std::minus<>());
    for (size_t i = 0; i < block.size; ++i) v[i] = (problem_.labels[block[i]] == own) - p(last)[i];
  }
  return vectors;
}

// Along each axis, the differences between the models predict the error of the region's own blend.
void BrierPool::diagonal_statistics(const Leaf<double>& leaf, Rows block, double* v,
                                    double* out) const {
  const size_t stride = whole_lanes(block.size), free = full_.dim - 1,
               width = shape().width<double>();
  for (size_t i = 0; i < block.size; ++i) {
    std::fill_n(out + (i + 1) * width - 4, 4, 0.0);
    out[i * width] = problem_.weights[block[i]];
  }
  for (size_t group = 0; group < full_.blocks; ++group, v += full_.dim * stride) {
    const double* weights = &leaf.coefficients[group * (full_.dim + 1) + 1];
    double* error = v + free * stride;
    for (size_t k = 0; k < free; ++k)
      for (size_t i = 0; i < block.size; ++i) error[i] += weights[k] * v[k * stride + i];
    project(&leaf.axes[group * free * free], free, stride, v);
    for (size_t i = 0; i < block.size; ++i)
      for (size_t k = 0; k < free; ++k) {
        const double pair[] = {v[k * stride + i], error[i]};
        outer_product<2>(pair, 2, out[i * width], out + i * width + 1 + 3 * (group * free + k));
      }
  }
}

size_t BrierPool::statistics(const Leaf<double>& leaf, Rows block, double* out, Row* kept,
                             std::vector<double>& scratch) const {
  double* v = vectors(block, scratch);
  if (diagonal_)
    diagonal_statistics(leaf, block, v, out);
  else
    with_fixed_size<6>(full_.dim, [&](auto dim) {
      dispatch<products<dim()>>(v, whole_lanes(block.size), full_, block, problem_.weights, out);
    });
  if (kept) std::copy(block.begin(), block.end(), kept);
  return block.size;
}

// The sums are taken afresh, not from histograms: after a subtraction, rounding error would pass
// for signal in a region where some model is perfect.
Leaf<double> BrierPool::fit(const Leaf<double>* parent, Rows rows, Workers& workers) const {
  const GramShape gram = full_;
  const std::vector<double> sums =
      sum_over(rows, kPoolBlock, gram.width<double>(), workers,
               [&](Rows block, double* sum, std::vector<double>& scratch) {
                 const size_t stride = whole_lanes(block.size);
                 double* v = vectors(block, scratch);
                 double* weight = v + gram.blocks * gram.dim * stride;
                 for (size_t i = 0; i < stride; ++i)
                   weight[i] = i < block.size ? problem_.weights[block[i]] : 0;
                 sum[0] += problem_.weights.total(block);
                 for (size_t group = 0; group < gram.blocks; ++group)
                   dispatch<add_gram>(v + group * gram.dim * stride, gram.dim, stride, weight,
                                      weight + stride, sum + gram.start(group));
               });

  std::vector<double> shrunk = sums;
  if (parent) add_to(shrunk.data(), parent->pull.data(), shrunk.size());
  Leaf<double> leaf;
  leaf.weight = sums[0];
  leaf.coefficients.resize(gram.blocks * (gram.dim + 1));
  double scale = 0;
  for (size_t group = 0; group < gram.blocks; ++group) {
    workers.check();
    const size_t first = group * (gram.dim + 1) + 1;
    Eigen::Map<Eigen::VectorXd> weights(&leaf.coefficients[first], gram.dim);
    const Eigen::MatrixXd errors = error_matrix(&shrunk[gram.start(group)], gram);
    if (parent && !(errors.trace() > 0))
      std::copy_n(&parent->coefficients[first], gram.dim, weights.data());
    else
      weights = optimal_weights(errors);
    leaf.loss += std::max(0.0, weights.dot(error_matrix(&sums[gram.start(group)], gram) * weights));
    scale += errors.trace();
  }
  leaf.criterion.least_gain =
      std::max(1e-11 * scale, parent ? parent->criterion.least_gain / 100 : 0);
  if (shrinkage_ > 0) leaf.criterion.chance_gain = leaf.loss / leaf.weight / gram.blocks;
  if (problem_.probas.classes == 2) leaf.loss *= 2;  // The other class's is the same.
  for (double& entry : leaf.pull = shrunk) entry /= shrunk[0];
  set_prior(leaf);
  return leaf;
}

// On entry the leaf's pull is that of one row.
void BrierPool::set_prior(Leaf<double>& leaf) const {
  std::vector<double>& prior = leaf.criterion.prior;
  if (diagonal_) {
    const GramShape gram = shape();
    const auto free = static_cast<Eigen::Index>(full_.dim) - 1;
    prior.resize(gram.width<double>());
    for (size_t group = 0, block = 0; group < full_.blocks; ++group) {
      const Eigen::MatrixXd matrix = unpacked(&leaf.pull[full_.start(group)], full_);
      for (const double spread :
           append_axes(matrix.topLeftCorner(free, free), Eigen::VectorXd::Ones(free), leaf.axes))
        prior[gram.start(block++)] = shrinkage_ * std::max(spread, 0.0);
    }
  }
  for (double& entry : leaf.pull) entry *= shrinkage_;
  if (!diagonal_) prior = leaf.pull;
}

}  // namespace combitree
