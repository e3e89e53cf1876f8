#include "combination/leaves/weights.hpp"

#include "check.hpp"
#include "runtime/random.hpp"

using namespace combitree;

TEST("two independent models are weighted by their precisions") {
  const Eigen::VectorXd weights = optimal_weights(Eigen::Vector2d(1, 3).asDiagonal());
  NEAR(weights[0], 0.75, 1e-12);
  NEAR(weights[1], 0.25, 1e-12);
}

TEST("no model could take more convex weight and lower the loss") {
  Random random(0);
  for (int trial = 0; trial < 200; ++trial) {
    const Eigen::MatrixXd errors =
        Eigen::MatrixXd::NullaryExpr(2 + trial % 9, 6, [&] { return random.uniform() - 0.3; });
    const Eigen::MatrixXd matrix = errors.transpose() * errors;
    const Eigen::VectorXd weights = convex_weights(matrix), slope = matrix * weights;
    CHECK(weights.minCoeff() >= 0);
    NEAR(weights.sum(), 1, 1e-12);
    NEAR(slope.minCoeff(), weights.dot(slope), 1e-7);
  }
}
