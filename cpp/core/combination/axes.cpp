#include "combination/axes.hpp"

#include <Eigen/Eigenvalues>

#include "combination/probas.hpp"
#include "runtime/vector_math.hpp"

namespace combitree {
namespace {

COMBITREE_KERNEL void multiply(double* u, size_t inputs, size_t count, const double* axes) {
  double held[(kMostModels + 1) * kLanes];
  for (double* end = u + count; u != end; u += kLanes) {
    for (size_t k = 0; k < inputs; ++k)
      COMBITREE_LANES for (size_t lane = 0; lane < kLanes; ++lane) held[k * kLanes + lane] =
          u[k * count + lane];
    const double* entry = axes;
    for (size_t j = 0; j < inputs; ++j) {
      double sum[kLanes] = {};
      for (const double* input = held; input != held + inputs * kLanes; input += kLanes, ++entry)
        COMBITREE_LANES for (size_t lane = 0; lane < kLanes; ++lane) sum[lane] +=
            *entry * input[lane];
      COMBITREE_LANES for (size_t lane = 0; lane < kLanes; ++lane) u[j * count + lane] = sum[lane];
    }
  }
}

}  // namespace

Eigen::VectorXd append_axes(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& units,
                            std::vector<double>& axes) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  const Eigen::MatrixXd scaled = units.asDiagonal() * solver.eigenvectors();
  axes.insert(axes.end(), scaled.data(), scaled.data() + scaled.size());
  return solver.eigenvalues();
}

void project(const double* axes, size_t inputs, size_t count, double* values) {
  dispatch<multiply>(values, inputs, count, axes);
}

}  // namespace combitree
