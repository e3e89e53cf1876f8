// The running statistics that every split search works on.
//
// Gram matrix  the sum over rows of v v', for a vector v of `dim` numbers a row. Its upper triangle
//              is stored, row by row.
// residual     what is left of its last diagonal entry once the other dimensions are eliminated:
//              the least-squares loss of predicting v's last entry from the rest. Every leaf
//              solver's loss takes this form (see combination/leaves).
// statistics   the number of rows, then `blocks` Gram matrices, then padding.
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

// Adds to `sums` the dot product of `a` with each of `columns` others, which lie `count` apart.
template <class Real>
COMBITREE_KERNEL void add_dots(const Real* a, const Real* others, size_t columns, size_t count,
                               double* sums) {
  size_t j = 0;
  for (; j + 4 <= columns; j += 4) lane_dots<4>(a, others + j * count, count, sums + j);
  for (; j < columns; ++j) lane_dots<1>(a, others + j * count, count, sums + j);
}

// Adds to an upper triangle the weighted Gram matrix of `count` rows, given as (dim, count). Each
// of its rows is followed by `gap` other entries. `count` is whole lanes, and `spare` has room for
// it.
template <class Real>
COMBITREE_KERNEL void add_gram(const Real* v, size_t dim, size_t count, const Real* weight,
                               Real* __restrict spare, double* gram, size_t gap) {
  for (size_t i = 0; i < dim; gram += dim - i++ + gap) {
    for (size_t row = 0; row < count; ++row) spare[row] = weight[row] * v[i * count + row];
    add_dots(spare, v + i * count, dim - i, count, gram);
  }
}

}  // namespace combitree
