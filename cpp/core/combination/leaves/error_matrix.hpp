// The leaf of the ARPACC paper: for each class, the weights that sum to one and minimise the
// squared error of the blended probabilities.
//
// With e_k = [y = c] - p_k(c), a row's vector is v = (e_1 - e_K, ..., e_(K-1) - e_K, e_K). The
// residual of its Gram matrix is then the paper's loss, 1 / (1' S^-1 1), singular S included.
#pragma once

#include <Eigen/Core>

#include "combination/leaves/newton.hpp"

namespace combitree {

class ErrorMatrixLeaf final : public LeafSolver<double> {
 public:
  // A child is shrunk by adding `shrinkage` rows' worth of its parent's error matrix. The root is
  // pulled toward `prior`, unless that is empty. Unless the scan must be `exact`, it is diagonal
  // when there are many models (see grow/axes.hpp).
  ErrorMatrixLeaf(const Loss& loss, const Observations& seen, const LeafOptions& options,
                  std::vector<double> prior, bool exact);

  GramShape shape() const override;
  bool is_additive() const override { return !diagonal_; }
  Leaf<double> fit(const Leaf<double>* parent, Rows rows, Workers& workers) const override;
  size_t statistics(const Leaf<double>& leaf, Rows block, double* out, Row* kept,
                    Scratch& scratch) const override;

 private:
  // Returns v as (outputs, models, whole_lanes(block.size)), followed by room for two more lines
  // and for a vector of each model.
  double* vectors(Rows block, Scratch& scratch) const;
  Eigen::VectorXd weights_of(Eigen::MatrixXd errors, bool is_root, double rows) const;
  void share_with_unlearnt(std::vector<double>& coefficients) const;
  void set_prior(Leaf<double>& leaf) const;
  void diagonal_statistics(const Leaf<double>& leaf, Rows block, double* v, double* out) const;

  const Loss& loss_;
  const Observations& seen_;
  LeafOptions options_;
  std::vector<double> prior_;
  GramShape full_;
  bool diagonal_;
};

}  // namespace combitree
