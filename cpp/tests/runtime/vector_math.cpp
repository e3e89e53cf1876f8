#include "runtime/vector_math.hpp"

#include "check.hpp"

using namespace combitree;

TEST("exp and log agree with the C library") {
  for (double x = -690; x < 690; x += 0.37) {
    NEAR(lane_exp(x) / std::exp(x), 1, 1e-15);
    NEAR(lane_log(std::exp(x)), x, 1e-15 * (1 + std::abs(x)));
  }
  for (float x = -29; x < 29; x += 0.37f) NEAR(lane_exp(x) / std::exp(x), 1, 1e-5);
}

TEST("exp stays finite and positive beyond its range") {
  CHECK(lane_exp(-1e300) > 0 && std::isfinite(lane_exp(1e300)));
}
