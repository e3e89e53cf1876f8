// A fitted combiner, and prediction with it.
#pragma once

#include <memory>
#include <vector>

#include "combination/losses/loss.hpp"
#include "tree/router.hpp"

namespace combitree {

// A row's coefficients are those of its leaf in `regions`, plus, for each output, those of its
// leaves in that output's corrections.
class Blend {
 public:
  using TreePtr = std::shared_ptr<Tree>;
  using Corrections = std::vector<std::vector<TreePtr>>;

  // Throws std::invalid_argument if the parts do not fit together.
  Blend(LossPtr loss, TreePtr regions, Corrections corrections);

  const Loss& loss() const { return *loss_; }
  const TreePtr& regions() const { return regions_; }
  const Corrections& corrections() const { return corrections_; }
  const std::vector<int32_t>& features() const { return features_; }
  // The coefficients at the root, for every row.
  Blend root_only() const;

  // Writes (rows, width).
  void predict(const Table& table, const Predictions& predictions, Workers& workers,
               double* out) const;
  // Writes (rows, models, outputs). Given predictions, a model that is absent from a row leaves its
  // weight to the others, in equal parts.
  void weights(const Table& table, const Predictions* predictions, Workers& workers,
               double* out) const;
  // Writes (rows, outputs). Given predictions, they include the loss's own term.
  void intercepts(const Table& table, const Predictions* predictions, Workers& workers,
                  double* out) const;

  // Fills in the answers of a transformed reading, whose rows are loaded in the router.
  void answer(const Router& router, Reading& reading, std::vector<double>& scratch) const;

 private:
  // Calls visit(output, coefficients) with (count, 1 + models) numbers for the loaded rows.
  template <class Visit>
  void for_each_output(const Router& router, size_t count, std::vector<double>& scratch,
                       Visit visit) const;
  void check_shape(const Table& table, const Predictions& predictions) const;

  LossPtr loss_;
  TreePtr regions_;
  Corrections corrections_;
  std::vector<int32_t> features_;
};

// A tree of one leaf.
Blend::TreePtr single_leaf(std::vector<double> coefficients, double rows);

}  // namespace combitree
