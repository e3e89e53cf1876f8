#include "combination/leaves/error_matrix.hpp"

#include <algorithm>

#include "combination/leaves/weights.hpp"
#include "combination/tuning.hpp"
#include "grow/axes.hpp"

namespace combitree {
namespace {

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
    out[0] = 1;
    for (size_t output = 0; output < shape.blocks; ++output) {
      for (size_t k = 0; k < dim; ++k) v[k] = vectors[(output * dim + k) * stride + i];
      outer_product<kDim>(v, dim, weights[block[i]], out + shape.start(output));
    }
  }
}

}  // namespace

ErrorMatrixLeaf::ErrorMatrixLeaf(const Loss& loss, const Observations& seen,
                                 const LeafOptions& options, std::vector<double> prior, bool exact)
    : loss_(loss),
      seen_(seen),
      options_(options),
      prior_(std::move(prior)),
      full_{loss.outputs(), loss.models()},
      diagonal_(!exact && full_.dim > tuning::kMostFullBrierModels) {}

GramShape ErrorMatrixLeaf::shape() const {
  return diagonal_ ? GramShape{full_.blocks * (full_.dim - 1), 2} : full_;
}

double* ErrorMatrixLeaf::vectors(Rows block, Scratch& scratch) const {
  const size_t count = block.size, stride = whole_lanes(count), last = full_.dim - 1;
  const size_t own = (full_.blocks * full_.dim + 2) * stride + full_.dim * kLanes;
  scratch.doubles.resize(
      std::max(scratch.doubles.size(), Reading::size(loss_.formula(), count) + own));
  Reading reading(loss_.formula(), block, scratch.doubles);
  loss_.load(seen_.predictions, reading);
  loss_.transform(reading);
  double y[kLeafBlock];
  seen_.target.values.gather(block.data, count, y);
  double* vectors = scratch.doubles.data() + Reading::size(loss_.formula(), count);
  for (size_t output = 0; output < full_.blocks; ++output) {
    const auto label = static_cast<double>(output + loss_.width() - full_.blocks);
    const auto p = [&](size_t k) { return reading.inputs + (output * full_.dim + k) * count; };
    double* v = vectors + output * full_.dim * stride;
    for (size_t k = 0; k <= last; ++k) std::fill(v + k * stride + count, v + (k + 1) * stride, 0.0);
    for (size_t k = 0; k < last; ++k, v += stride)
      std::transform(p(last), p(last) + count, p(k), v, std::minus<>());
    for (size_t i = 0; i < count; ++i) v[i] = (y[i] == label) - p(last)[i];
    if (!loss_.is_learnt(output)) std::fill_n(v - last * stride, full_.dim * stride, 0.0);
  }
  return vectors;
}

// Along each axis, the differences between the models predict the error of the region's own blend.
void ErrorMatrixLeaf::diagonal_statistics(const Leaf<double>& leaf, Rows block, double* v,
                                          double* out) const {
  const size_t stride = whole_lanes(block.size), free = full_.dim - 1,
               width = shape().width<double>();
  double* spare = v + full_.blocks * full_.dim * stride;
  for (size_t i = 0; i < block.size; ++i) {
    std::fill_n(out + (i + 1) * width - 4, 4, 0.0);
    out[i * width] = 1;
  }
  for (size_t output = 0; output < full_.blocks; ++output, v += full_.dim * stride) {
    const double* weights = &leaf.coefficients[output * (full_.dim + 1) + 1];
    double* error = v + free * stride;
    for (size_t k = 0; k < free; ++k)
      for (size_t i = 0; i < block.size; ++i) error[i] += weights[k] * v[k * stride + i];
    project(leaf.axes->data() + output * free * free, free, stride, v, spare);
    for (size_t i = 0; i < block.size; ++i)
      for (size_t k = 0; k < free; ++k) {
        const double pair[] = {v[k * stride + i], error[i]};
        outer_product<2>(pair, 2, seen_.target.weights[block[i]],
                         out + i * width + 1 + 3 * (output * free + k));
      }
  }
}

size_t ErrorMatrixLeaf::statistics(const Leaf<double>& leaf, Rows block, double* out, Row* kept,
                                   Scratch& scratch) const {
  double* v = vectors(block, scratch);
  if (diagonal_)
    diagonal_statistics(leaf, block, v, out);
  else
    with_fixed_size<6>(full_.dim, [&](auto dim) {
      dispatch<products<dim()>>(v, whole_lanes(block.size), full_, block, seen_.target.weights,
                                out);
    });
  if (kept) std::copy(block.begin(), block.end(), kept);
  return block.size;
}

// The sums are taken afresh, not from histograms: after a subtraction, rounding error would pass
// for signal in a region where some model is perfect.
Leaf<double> ErrorMatrixLeaf::fit(const Leaf<double>* parent, Rows rows, Workers& workers) const {
  const GramShape gram = full_;
  const std::vector<double> sums = sum_over(
      rows, kLeafBlock, gram.width<double>(), workers,
      [&](Rows block, double* sum, Scratch& scratch) {
        const size_t stride = whole_lanes(block.size);
        double* v = vectors(block, scratch);
        double* weight = v + gram.blocks * gram.dim * stride;
        for (size_t i = 0; i < stride; ++i)
          weight[i] = i < block.size ? seen_.target.weights[block[i]] : 0;
        sum[0] += seen_.target.weights.total(block);
        for (size_t output = 0; output < gram.blocks; ++output)
          dispatch<add_gram<double>>(v + output * gram.dim * stride, gram.dim, stride, weight,
                                     weight + stride, sum + gram.start(output), size_t{0});
      });

  std::vector<double> shrunk = sums;
  if (parent) add_to(shrunk.data(), parent->pull.data(), shrunk.size());
  Leaf<double> leaf;
  leaf.coefficients.resize(gram.blocks * (gram.dim + 1));
  double scale = 0;
  for (size_t output = 0; output < gram.blocks; ++output) {
    workers.check();
    const size_t first = output * (gram.dim + 1) + 1;
    Eigen::Map<Eigen::VectorXd> weights(&leaf.coefficients[first], gram.dim);
    const Eigen::MatrixXd errors = error_matrix(&shrunk[gram.start(output)], gram);
    if (parent && !(errors.trace() > 0))
      std::copy_n(&parent->coefficients[first], gram.dim, weights.data());
    else
      weights = weights_of(errors, !parent, sums[0]);
    leaf.loss +=
        std::max(0.0, weights.dot(error_matrix(&sums[gram.start(output)], gram) * weights));
    scale += errors.trace();
  }
  leaf.criterion.least_gain =
      std::max(1e-11 * scale, parent ? parent->criterion.least_gain / 100 : 0);
  if (options_.shrinkage > 0) leaf.criterion.chance_gain = leaf.loss / sums[0] / gram.blocks;
  share_with_unlearnt(leaf.coefficients);
  if (gram.blocks < loss_.width()) leaf.loss *= 2;  // The other class's is the same.
  for (double& entry : leaf.pull = shrunk) entry /= shrunk[0];
  set_prior(leaf);
  return leaf;
}

// On weights that sum to one, the squared distance from the prior is also a quadratic form.
Eigen::VectorXd ErrorMatrixLeaf::weights_of(Eigen::MatrixXd errors, bool is_root,
                                            double rows) const {
  if (is_root && !prior_.empty()) {
    const Eigen::Map<const Eigen::VectorXd> prior(prior_.data(), errors.rows());
    const Eigen::MatrixXd away =
        Eigen::MatrixXd::Identity(errors.rows(), errors.rows()).colwise() - prior;
    const double row = std::max(errors.diagonal().mean() / rows, 1e-12);
    errors += loss_.prices().own_weight * row * away.transpose() * away;
  }
  return options_.convex ? convex_weights(errors) : optimal_weights(errors);
}

void ErrorMatrixLeaf::share_with_unlearnt(std::vector<double>& coefficients) const {
  Eigen::Map<Eigen::MatrixXd> all(coefficients.data(), full_.dim + 1, full_.blocks);
  std::vector<Eigen::Index> learnt;
  for (size_t output = 0; output < full_.blocks; ++output)
    if (loss_.is_learnt(output)) learnt.push_back(output);
  for (size_t output = 0; !learnt.empty() && output < full_.blocks; ++output)
    if (!loss_.is_learnt(output)) all.col(output) = all(Eigen::all, learnt).rowwise().mean().eval();
}

// On entry the leaf's pull is that of one row.
void ErrorMatrixLeaf::set_prior(Leaf<double>& leaf) const {
  std::vector<double>& prior = leaf.criterion.prior;
  if (diagonal_) {
    const GramShape gram = shape();
    const auto free = static_cast<Eigen::Index>(full_.dim) - 1;
    prior.resize(gram.width<double>());
    std::vector<double> axes;
    for (size_t output = 0, block = 0; output < full_.blocks; ++output) {
      const Eigen::MatrixXd matrix = unpacked(&leaf.pull[full_.start(output)], full_);
      for (const double spread :
           append_axes(matrix.topLeftCorner(free, free), Eigen::VectorXd::Ones(free), axes))
        prior[gram.start(block++)] = options_.shrinkage * std::max(spread, 0.0);
    }
    leaf.axes = std::make_shared<const std::vector<double>>(std::move(axes));
  }
  for (double& entry : leaf.pull) entry *= options_.shrinkage;
  if (!diagonal_) prior = leaf.pull;
}

}  // namespace combitree
