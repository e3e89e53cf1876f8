#include "combination/ridge.hpp"

#include <Eigen/Cholesky>
#include <limits>
#include <numeric>

namespace combitree {

Ridge::Ridge(const Logits& logits, Prices prices)
    : groups_(logits.groups()),
      inputs_(logits.models() + 1),
      intercept_(prices.intercept),
      weight_(prices.weight * logit_scale(groups_) * logit_scale(groups_)),
      sharing_(prices.weight / (groups_ * prices.weight + prices.shared_weight)) {}

Ridge Ridge::for_root(const Logits& logits, double row_weight) {
  // With two classes there is one intercept, which even a few rows pin down.
  const double intercept = logits.groups() == 1 ? 4 : 12;
  return {logits, {intercept * row_weight, 64 * row_weight, 16 * row_weight}};
}

// These are one row's curvature, h u^2, where p is near 0.95 and the log-odds are near their limit.
Ridge Ridge::of_rows(const Logits& logits, double shrinkage) {
  const double rows = std::max(shrinkage, 0.02);
  return {logits, {0.05 * rows, 3.2 * rows, std::numeric_limits<double>::infinity()}};
}

// The penalty's gradient, with the shared move set to its best value.
std::vector<double> Ridge::pull(const std::vector<double>& move) const {
  std::vector<double> pull(move.size());
  for (size_t input = 0; input < inputs_; ++input) {
    double total = 0;
    for (size_t i = input; i < move.size(); i += inputs_) total += move[i];
    for (size_t i = input; i < move.size(); i += inputs_)
      pull[i] = own(input) * (move[i] - (input == 0 ? 0 : sharing_ * total));
  }
  return pull;
}

double Ridge::penalty(const std::vector<double>& move) const {
  return std::inner_product(move.begin(), move.end(), pull(move).begin(), 0.0) / 2;
}

// Each class solves (H + L) x = r + L s, where L is diagonal and s = sharing * sum of the x.
// Summing over the classes gives one small system for L s.
Ridge::Step Ridge::step(const double* moments, const std::vector<double>& move) const {
  const auto size = static_cast<Eigen::Index>(inputs_);
  const std::vector<double> pulls = pull(move);
  Eigen::MatrixXd downhill(size, groups_), matrix(size, size);
  Eigen::MatrixXd coupling = Eigen::MatrixXd::Zero(size, size);
  Eigen::VectorXd total = Eigen::VectorXd::Zero(size);
  std::vector<Eigen::LLT<Eigen::MatrixXd>> factors;
  for (size_t group = 0; group < groups_; ++group, ++moments) {
    for (Eigen::Index i = 0; i < size; ++i) {
      for (Eigen::Index j = i; j < size; ++j) matrix(j, i) = *moments++;
      downhill(i, group) = *moments++ - pulls[group * inputs_ + i];
      matrix(i, i) += own(i) + 1e-10 * matrix(i, i);
    }
    factors.emplace_back(matrix);
    if (sharing_ == 0) continue;
    total += factors.back().solve(downhill.col(group));
    coupling -= factors.back().solve(Eigen::MatrixXd::Identity(size, size));
  }
  Eigen::VectorXd shared = Eigen::VectorXd::Zero(size);
  if (sharing_ > 0) {
    for (Eigen::Index i = 1; i < size; ++i) coupling(i, i) += 1 / (weight_ * sharing_);
    const Eigen::LLT<Eigen::MatrixXd> factor(coupling.bottomRightCorner(size - 1, size - 1));
    shared.tail(size - 1) = factor.solve(total.tail(size - 1));
  }
  Step step{std::vector<double>(move.size())};
  for (size_t group = 0; group < groups_; ++group) {
    Eigen::Map<Eigen::VectorXd> change(&step.change[group * inputs_], size);
    change = factors[group].solve(downhill.col(group) + shared);
    step.promised += change.dot(downhill.col(group)) / 2;
  }
  return step;
}

}  // namespace combitree
