#include "combination/leaves/ridge.hpp"

#include <Eigen/Cholesky>
#include <numeric>
#include <utility>

#include "combination/leaves/weights.hpp"

namespace combitree {
namespace {

// The point nearest to `free`, by this curvature, whose weights are convex. The intercept follows.
Eigen::VectorXd nearest_convex(const Eigen::MatrixXd& curvature, const Eigen::VectorXd& free) {
  const Eigen::Index models = free.size() - 1;
  const Eigen::VectorXd coupling = curvature.col(0).tail(models) / curvature(0, 0);
  const Eigen::MatrixXd profiled = curvature.bottomRightCorner(models, models) -
                                   curvature(0, 0) * coupling * coupling.transpose();
  const Eigen::MatrixXd corners =
      Eigen::MatrixXd::Identity(models, models).colwise() - free.tail(models);
  Eigen::VectorXd nearest(free.size());
  nearest.tail(models) = convex_weights(corners.transpose() * profiled * corners);
  nearest[0] = free[0] - coupling.dot(nearest.tail(models) - free.tail(models));
  return nearest;
}

}  // namespace

Ridge Ridge::for_root(const Loss& loss, const Prior& prior, bool convex) {
  const Prices prices = loss.prices();
  Ridge ridge;
  ridge.outputs_ = loss.outputs();
  ridge.convex_ = convex;
  ridge.sharing_ = prices.own_weight / (ridge.outputs_ * prices.own_weight + prices.shared_weight);
  double weight = prices.own_weight;
  if (convex || ridge.outputs_ == 1) weight *= 1 - std::exchange(ridge.sharing_, 0);
  for (const double firmness : prior.firmness)
    ridge.own_.push_back(firmness * (ridge.own_.empty() ? prices.intercept : weight));
  ridge.own_.resize(loss.terms() + 1, 1e30);
  return ridge;
}

Ridge Ridge::of_rows(const Loss& loss, double shrinkage, double dependence, bool convex) {
  const double rows = std::max(shrinkage, 0.02);  // Without any, a pure region has no solution.
  Ridge ridge;
  ridge.outputs_ = loss.outputs();
  ridge.convex_ = convex;
  ridge.own_.assign(loss.terms() + 1, dependence * rows * loss.prices().region_weight);
  ridge.own_[0] = rows * loss.prices().region_intercept;
  return ridge;
}

// The penalty's gradient, with the shared move set to its best value.
std::vector<double> Ridge::pull(const std::vector<double>& move) const {
  std::vector<double> pull(move.size());
  for (size_t input = 0, inputs = own_.size(); input < inputs; ++input) {
    double total = 0;
    for (size_t i = input; i < move.size(); i += inputs) total += move[i];
    for (size_t i = input; i < move.size(); i += inputs)
      pull[i] = own(input) * (move[i] - (input == 0 ? 0 : sharing_ * total));
  }
  return pull;
}

double Ridge::penalty(const std::vector<double>& move) const {
  return std::inner_product(move.begin(), move.end(), pull(move).begin(), 0.0) / 2;
}

// Each output solves (H + L) x = r + L s, where L is diagonal and s = sharing * sum of the x.
// Summing over the outputs gives one small system for L s.
Ridge::Step Ridge::step(const double* moments, const std::vector<double>& coefficients,
                        const std::vector<double>& move) const {
  const auto size = static_cast<Eigen::Index>(own_.size());
  const std::vector<double> pulls = pull(move);
  Eigen::MatrixXd downhill(size, outputs_), matrix(size, size);
  Eigen::MatrixXd coupling = Eigen::MatrixXd::Zero(size, size);
  Eigen::VectorXd total = Eigen::VectorXd::Zero(size), shared = total;
  std::vector<Eigen::LLT<Eigen::MatrixXd>> factors;
  for (size_t output = 0; output < outputs_; ++output, ++moments) {
    for (Eigen::Index i = 0; i < size; ++i) {
      for (Eigen::Index j = i; j < size; ++j) matrix(j, i) = *moments++;
      downhill(i, output) = *moments++ - pulls[output * size + i];
      matrix(i, i) += own(i) + 1e-6 * matrix(i, i);  // Its terms were in single precision.
    }
    factors.emplace_back(matrix);
    if (sharing_ == 0) continue;
    total += factors.back().solve(downhill.col(output));
    coupling -= factors.back().solve(Eigen::MatrixXd::Identity(size, size));
  }
  if (sharing_ > 0) {
    for (Eigen::Index i = 1; i < size; ++i) coupling(i, i) += 1 / (own(i) * sharing_);
    const Eigen::LLT<Eigen::MatrixXd> factor(coupling.bottomRightCorner(size - 1, size - 1));
    shared.tail(size - 1) = factor.solve(total.tail(size - 1));
  }
  Step step{std::vector<double>(move.size())};
  for (size_t output = 0; output < outputs_; ++output) {
    Eigen::Map<Eigen::VectorXd> change(&step.change[output * size], size);
    change = factors[output].solve(downhill.col(output) + shared);
    if (!convex_) {
      step.promised += change.dot(downhill.col(output)) / 2;
      continue;
    }
    const Eigen::Map<const Eigen::VectorXd> now(&coefficients[output * size], size);
    matrix = factors[output].reconstructedMatrix();
    change = nearest_convex(matrix, now + change) - now;
    step.promised += change.dot(downhill.col(output) - matrix * change / 2);
  }
  return step;
}

}  // namespace combitree
