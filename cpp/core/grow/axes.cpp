#include "grow/axes.hpp"

#include <Eigen/Eigenvalues>

#include "runtime/vector_math.hpp"

namespace combitree {
namespace {

// kAxes at a time, so that their sums do not wait for each other.
template <size_t kAxes, class Real>
COMBITREE_KERNEL void along(const Real* __restrict axes, const Real* __restrict held, size_t inputs,
                            size_t count, Real* __restrict out) {
  Real sum[kAxes][kLanes] = {};
  for (size_t k = 0; k < inputs; ++k)
    for (size_t j = 0; j < kAxes; ++j)
      COMBITREE_LANES for (size_t lane = 0; lane < kLanes; ++lane) sum[j][lane] +=
          axes[j * inputs + k] * held[k * kLanes + lane];
  for (size_t j = 0; j < kAxes; ++j)
    COMBITREE_LANES for (size_t lane = 0; lane < kLanes; ++lane) out[j * count + lane] =
        sum[j][lane];
}

template <class Real>
COMBITREE_KERNEL void multiply(Real* u, size_t inputs, size_t count, const Real* axes, Real* held) {
  for (Real* end = u + count; u != end; u += kLanes) {
    for (size_t k = 0; k < inputs; ++k)
      COMBITREE_LANES for (size_t lane = 0; lane < kLanes; ++lane) held[k * kLanes + lane] =
          u[k * count + lane];
    size_t j = 0;
    for (; j + 6 <= inputs; j += 6) along<6>(axes + j * inputs, held, inputs, count, u + j * count);
    for (; j < inputs; ++j) along<1>(axes + j * inputs, held, inputs, count, u + j * count);
  }
}

}  // namespace

template <class Real>
Eigen::VectorXd append_axes(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& units,
                            std::vector<Real>& axes) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  const Eigen::MatrixXd scaled = units.asDiagonal() * solver.eigenvectors();
  axes.insert(axes.end(), scaled.data(), scaled.data() + scaled.size());
  return solver.eigenvalues();
}

template <class Real>
void project(const Real* axes, size_t inputs, size_t count, Real* values, Real* spare) {
  dispatch<multiply<Real>>(values, inputs, count, axes, spare);
}

template Eigen::VectorXd append_axes(const Eigen::MatrixXd&, const Eigen::VectorXd&,
                                     std::vector<float>&);
template Eigen::VectorXd append_axes(const Eigen::MatrixXd&, const Eigen::VectorXd&,
                                     std::vector<double>&);
template void project(const float*, size_t, size_t, float*, float*);
template void project(const double*, size_t, size_t, double*, double*);

}  // namespace combitree
