#include "combination/leaves/weights.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <vector>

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

// Wolfe's (1976) nearest point: add the model that helps most, solve on the chosen ones, and where
// a weight would turn negative, stop there and drop that model.
Eigen::VectorXd convex_weights(const Eigen::MatrixXd& errors) {
  Eigen::Index next;
  errors.diagonal().minCoeff(&next);
  Eigen::VectorXd weights = Eigen::VectorXd::Unit(errors.rows(), next);
  std::vector<Eigen::Index> chosen{next};
  for (Eigen::Index round = 0; round < 4 * errors.rows(); ++round) {
    const Eigen::VectorXd slope = errors * weights;
    if (slope.minCoeff(&next) >= (1 - 1e-9) * weights.dot(slope) || weights[next] > 0) break;
    for (chosen.push_back(next);;) {
      const Eigen::VectorXd now = weights(chosen), best = optimal_weights(errors(chosen, chosen));
      double length = 1;
      Eigen::Index blocked = -1;
      for (Eigen::Index i = 0; i < best.size(); ++i)
        if (best[i] < 0 && now[i] < length * (now[i] - best[i]))
          length = now[blocked = i] / (now[i] - best[i]);
      weights(chosen) = (now + length * (best - now)).cwiseMax(0);
      if (blocked < 0) break;
      weights[chosen[blocked]] = 0;
      chosen.erase(chosen.begin() + blocked);
    }
  }
  return weights / weights.sum();
}

}  // namespace combitree
