#include "combination/weights.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

namespace combitree {

// The paper has three cases: E^-1 1, then Q^-1 1 with Q = E + 11', then Q^g 1. One formula covers
// them, since Q^-1 1 is proportional to E^-1 1 wherever that exists, and Q^g is Q^-1 wherever that
// does. Q is symmetric and semi-definite, so its eigenvalues are its singular values.
Eigen::VectorXd optimal_weights(const Eigen::MatrixXd& errors) {
  constexpr double kRank = 1e-12;
  const double largest = errors.cwiseAbs().maxCoeff();
  Eigen::MatrixXd q = errors;
  if (largest > 0) {
    q /= largest;  // First, so that the trace cannot overflow.
    q /= std::max(q.trace(), 1.0);
  }
  q.array() += 1;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(q);
  const Eigen::VectorXd& values = solver.eigenvalues();
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(q.rows());
  for (Eigen::Index i = 0; i < q.rows(); ++i)
    if (const auto axis = solver.eigenvectors().col(i); values[i] > kRank * values.maxCoeff())
      weights += axis * (axis.sum() / values[i]);
  return weights / weights.sum();
}

}  // namespace combitree
