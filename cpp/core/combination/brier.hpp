// Brier pooling, as in the ARPACC paper: for each class, a weighted sum of the models'
// probabilities, with the weights that sum to one and minimise the squared error.
//
// With e_k = [y = c] - p_k(c), a row's vector is v = (e_1 - e_K, ..., e_(K-1) - e_K, e_K). The
// residual of its Gram matrix is then the paper's loss, 1 / (1' S^-1 1), singular S included.
#pragma once

#include "combination/pool.hpp"

namespace combitree {

class BrierPool final : public Pool<double> {
 public:
  // A child is shrunk by adding `shrinkage` rows' worth of its parent's error matrix.
  // Unless the scan must be `exact`, it is diagonal when there are many models (see axes.hpp).
  BrierPool(const Problem& problem, double shrinkage, bool exact);

  GramShape shape() const override;
  bool is_additive() const override { return !diagonal_; }
  Leaf<double> fit(const Leaf<double>* parent, Rows rows, Workers& workers) const override;
  size_t statistics(const Leaf<double>& leaf, Rows block, double* out, Row* kept,
                    std::vector<double>& scratch) const override;

 private:
  // Returns v as (groups, models, whole_lanes(block.size)), followed by two spare rows.
  double* vectors(Rows block, std::vector<double>& scratch) const;

  void set_prior(Leaf<double>& leaf) const;
  void diagonal_statistics(const Leaf<double>& leaf, Rows block, double* v, double* out) const;

  const Problem& problem_;
  double shrinkage_;
  GramShape full_;
  bool diagonal_;
};

}  // namespace combitree
