#pragma once

#include <Eigen/Core>

namespace combitree {

// The weights that sum to one and minimise w'Ew, for an error matrix E. Where many do, the
// shortest: duplicate models share their weight equally, and E = 0 gives equal weights.
Eigen::VectorXd optimal_weights(const Eigen::MatrixXd& errors);

// The same, among weights that are at least 0.
Eigen::VectorXd convex_weights(const Eigen::MatrixXd& errors);

}  // namespace combitree
