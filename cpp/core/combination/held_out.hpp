// Losses on rows that a tree was not grown on.
#pragma once

#include <vector>

#include "combination/folds.hpp"
#include "combination/formula.hpp"
#include "tree/tree.hpp"

namespace combitree {

// For each node, over the held-out rows that pass through it and as if it were their leaf.
struct NodeLosses {
  std::vector<double> loss;
  std::vector<double> scatter;  // The sum of each row's squared, weighted change from the root.
};

NodeLosses node_losses(const Problem& problem, const Formula& formula, const Tree& tree, Rows rows,
                       Workers& workers);

// Over all the folds' held-out rows.
struct HeldOut {
  double weight = 0;
  std::vector<double> model_losses;  // Each base model's mean.
};

HeldOut score_models(const Problem& problem, const Formula& formula, const std::vector<Fold>& folds,
                     Workers& workers);

}  // namespace combitree
