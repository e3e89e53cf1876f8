// A fitted combiner, and prediction with it.
#pragma once

#include <memory>
#include <vector>

#include "combination/formula.hpp"
#include "tree/router.hpp"

namespace combitree {

// A row's coefficients are those of its leaf in `regions`, plus, for each group, those of its
// leaves in that group's corrections.
class Blend {
 public:
  using TreePtr = std::shared_ptr<Tree>;

  // Throws std::invalid_argument if the parts do not fit together.
  Blend(Formula formula, size_t models, size_t classes, TreePtr regions,
        std::vector<std::vector<TreePtr>> corrections);

  const Formula& formula() const { return formula_; }
  size_t models() const { return models_; }
  size_t classes() const { return classes_; }
  size_t groups() const { return corrections_.size(); }
  const TreePtr& regions() const { return regions_; }
  const std::vector<std::vector<TreePtr>>& corrections() const { return corrections_; }
  const std::vector<int32_t>& features() const { return features_; }

  // Writes (rows, classes).
  void predict(const Table& table, const Probas& probas, Workers& workers, double* out) const;
  // Writes (rows, models, classes) and (rows, classes), in the units of the softmax formula.
  // Either may be null.
  void coefficients(const Table& table, Workers& workers, double* weights,
                    double* intercepts) const;

 private:
  // Writes one group's coefficients for the loaded rows, as (count, 1 + models).
  void sum_leaves(const Router& router, const int32_t* regions, size_t group, size_t count,
                  double* out) const;

  Formula formula_;
  size_t models_, classes_;
  TreePtr regions_;
  std::vector<std::vector<TreePtr>> corrections_;
  std::vector<int32_t> features_;
};

}  // namespace combitree
