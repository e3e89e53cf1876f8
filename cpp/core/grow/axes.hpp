// A Gram matrix of n inputs costs n^2 / 2 numbers a bin. With many inputs the scan keeps only its
// diagonal, along the axes in which the whole region's matrix is diagonal. Each axis is then a
// block of its own, with two dimensions: the input, and what it should predict.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace combitree {

// Appends the eigenvectors of a symmetric matrix, each multiplied entry by entry by `units`.
// Returns the eigenvalues.
template <class Real>
Eigen::VectorXd append_axes(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& units,
                            std::vector<Real>& axes);

// Replaces (inputs, count) numbers by their coordinates along the axes. `count` is whole lanes, and
// `spare` has room for inputs * kLanes numbers.
template <class Real>
void project(const Real* axes, size_t inputs, size_t count, Real* values, Real* spare);

}  // namespace combitree
