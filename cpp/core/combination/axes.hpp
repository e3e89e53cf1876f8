// A Gram matrix of n inputs costs n^2 / 2 numbers a bin. With many models the scan keeps only its
// diagonal, along the axes in which the whole region's matrix is diagonal. Each axis is then a
// block of its own, with two dimensions: the input, and what it should predict.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace combitree {

// Appends the eigenvectors of a symmetric matrix, each multiplied entry by entry by `units`.
// Returns the eigenvalues.
Eigen::VectorXd append_axes(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& units,
                            std::vector<double>& axes);

// Replaces (inputs, count) numbers by their coordinates along the axes. `count` is whole lanes.
void project(const double* axes, size_t inputs, size_t count, double* values);

}  // namespace combitree
