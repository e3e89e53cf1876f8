#include "combination/category_order.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "data/binned.hpp"

namespace combitree {
namespace {

// By power iteration, from the longest column.
Eigen::VectorXd leading_direction(const Eigen::MatrixXd& columns) {
  Eigen::Index longest;
  columns.colwise().squaredNorm().maxCoeff(&longest);
  Eigen::VectorXd direction = columns.col(longest).normalized();
  for (int round = 0; round < 10; ++round)
    direction = (columns * (columns.transpose() * direction)).normalized();
  return direction;
}

}  // namespace

template <class Real>
void order_categories(const Real* histogram, const Real* total, const Criterion<Real>& criterion,
                      GramShape shape, uint8_t* bins, size_t count) {
  const auto free = static_cast<Eigen::Index>(shape.dim) - 1;
  if (free == 0) return;
  const auto bin = [&](size_t i) { return histogram + bins[i] * shape.width<Real>(); };
  Eigen::MatrixXd gradients(free * shape.blocks, count), whole(shape.dim, shape.dim), part = whole;
  for (size_t block = 0; block < shape.blocks; ++block) {
    unpack(total + shape.start(block), whole);
    unpack(criterion.prior.data() + shape.start(block), part);
    whole += part;
    whole.diagonal().array() += 1e-6 * whole.trace() + 1e-100;
    const Eigen::LLT<Eigen::MatrixXd> factor(whole.topLeftCorner(free, free));
    Eigen::VectorXd best(shape.dim);
    best << -factor.solve(whole.col(free).head(free)), 1;
    auto own = gradients.middleRows(block * free, free);
    for (size_t i = 0; i < count; ++i) {
      unpack(bin(i) + shape.start(block), part);
      own.col(i).noalias() = part.topRows(free) * (best / std::sqrt(bin(i)[0]));
    }
    factor.matrixL().solveInPlace(own);
  }
  const Eigen::VectorXd along = gradients.transpose() * leading_direction(gradients);
  if (!along.allFinite()) return;
  double key[kMostBins + 1];
  for (size_t i = 0; i < count; ++i) key[bins[i]] = along[i] / std::sqrt(bin(i)[0]);
  std::stable_sort(bins, bins + count, [&](uint8_t a, uint8_t b) { return key[a] < key[b]; });
}

template void order_categories(const float*, const float*, const Criterion<float>&, GramShape,
                               uint8_t*, size_t);
template void order_categories(const double*, const double*, const Criterion<double>&, GramShape,
                               uint8_t*, size_t);

}  // namespace combitree
