// The running statistics that every split search works on.
//
// Gram matrix  the sum over rows of v v', for a vector v of `dim` numbers a row. Its upper triangle
//              is stored, row by row.
// residual     what is left of its last diagonal entry once the other dimensions are eliminated:
//              the least-squares loss of predicting v's last entry from the rest. Both poolings'
//              losses take this form (see brier.hpp and logit.hpp).
// statistics   the rows' total weight, then `blocks` Gram matrices, then padding.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/vector_math.hpp"

namespace combitree {

struct GramShape {
  size_t blocks = 1, dim = 1;

  size_t packed() const { return dim * (dim + 1) / 2; }
  size_t start(size_t block) const { return 1 + block * packed(); }
  // The place of entry (i, j) within a block, for i <= j.
  size_t at(size_t i, size_t j) const { return i * dim - i * (i + 1) / 2 + j; }
  // Padded to whole 32-byte vectors.
  template <class Real>
  size_t width() const {
    constexpr size_t kPerVector = 32 / sizeof(Real);
    return (start(blocks) + kPerVector - 1) / kPerVector * kPerVector;
  }
};

// How to score the splits of one region.
template <class Real>
struct Criterion {
  std::vector<Real> prior;  // Statistics added to each side: the shrinkage.
  double least_gain = 0;    // Anything smaller is rounding error.
  double chance_gain = 0;   // What one parameter gains on pure noise.
};

// Fills a square matrix from its upper triangle.
template <class Real, class Matrix>
void unpack(const Real* gram, Matrix& matrix) {
  for (ptrdiff_t i = 0; i < matrix.rows(); ++i)
    for (ptrdiff_t j = i; j < matrix.rows(); ++j) matrix(i, j) = matrix(j, i) = *gram++;
}

// Writes the upper triangle of weight * v v'. kDim is `dim` if that is known when compiling, or 0.
template <size_t kDim, class Real>
COMBITREE_KERNEL void outer_product(const Real* __restrict v, size_t dim, Real weight,
                                    Real* __restrict out) {
  if (kDim) dim = kDim;
  for (size_t i = 0; i < dim; ++i) {
    const Real scaled = weight * v[i];
    for (size_t j = i; j < dim; ++j) *out++ = scaled * v[j];
  }
}

// The same for a Newton step on inputs u: [h u u', g u; g u', 0], with `inputs` + 1 dimensions.
// Its residual is minus twice the drop in loss that the step promises.
template <size_t kInputs>
COMBITREE_KERNEL void newton_product(const float* __restrict u, float g, float h,
                                     float* __restrict out) {
  for (size_t i = 0; i < kInputs; ++i) {
    const float scaled = h * u[i];
    for (size_t j = i; j < kInputs; ++j) *out++ = scaled * u[j];
    *out++ = g * u[i];
  }
  *out = 0;
}

// Adds to an upper triangle the weighted Gram matrix of `count` rows, given as (dim, count).
// `count` is a multiple of kLanes, and `spare` has room for that many.
COMBITREE_KERNEL void add_gram(const double* v, size_t dim, size_t count, const double* weight,
                               double* __restrict spare, double* gram) {
  for (size_t i = 0; i < dim; ++i) {
    for (size_t row = 0; row < count; ++row) spare[row] = weight[row] * v[i * count + row];
    for (size_t j = i; j < dim; ++j) *gram++ += lane_dot(spare, v + j * count, count);
  }
}

}  // namespace combitree
