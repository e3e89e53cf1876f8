#include "combination/ridge.hpp"

#include <Eigen/Cholesky>
#include <numeric>

#include "combination/knob.hpp"

namespace combitree {

// A weight is priced as if its input were a quarter of the log-odds, which is about as large as the
// intercept's input of one.
Ridge::Ridge(size_t groups, size_t models, double own, double shared)
    : groups_(groups),
      inputs_(models + 1),
      own_(own),
      shared_(shared),
      weight_scale_(64 * logit_scale(groups) * logit_scale(groups)) {}

Ridge Ridge::of_rows(const Logits& logits, double shrinkage) {
  constexpr double kCurvatureOfRow = 0.05;  // p (1 - p), for a row predicted at about 95%.
  const double own = std::max(shrinkage * kCurvatureOfRow, 1e-3);
  Ridge r{logits.groups(), logits.models(), own, own * knob("SH", 1e6)};
  r.weight_scale_ *= knob("WS", 1);
  return r;
}

// The penalty's gradient, with the shared move set to its best value.
std::vector<double> Ridge::pull(const std::vector<double>& move) const {
  std::vector<double> pull(move.size());
  for (size_t input = 0; input < inputs_; ++input) {
    double total = 0;
    for (size_t i = input; i < move.size(); i += inputs_) total += move[i];
    for (size_t i = input; i < move.size(); i += inputs_)
      pull[i] = own(input) * (move[i] - sharing(input) * total);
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
      matrix(i, i) += (groups_ == 1 ? alone(i) : own(i)) + 1e-10 * matrix(i, i);
    }
    factors.emplace_back(matrix);
    if (groups_ == 1) break;
    total += factors.back().solve(downhill.col(group));
    coupling -= factors.back().solve(Eigen::MatrixXd::Identity(size, size));
  }
  Eigen::VectorXd shared = Eigen::VectorXd::Zero(size);
  if (groups_ > 1) {
    for (Eigen::Index i = 1; i < size; ++i) coupling(i, i) += 1 / (own(i) * sharing(i));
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
