// Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) that predict a row's regrets.
//
// Each tree leaves one fold out. So the forest holds a smaller one for each fold, and validating
// what is learnt from it takes no further trees.
//
// Each step down a tree counts for rows / (rows + shrinkage) of its change in the mean (Agarwal and
// others, 2022). The shrinkage is that with the least squared error on the rows left out.
#pragma once

#include <vector>

#include "selection/problem.hpp"

namespace combitree::selection {

class Forest {
 public:
  Forest(const Problem& problem, const Binned& binned, uint64_t seed, Workers& workers);

  // For each slot, the squared error that its cuts removed.
  std::vector<double> strengths() const;
  // From the trees that left `fold` out: each row's regrets less their mean, (rows, options).
  // `binned` has the same bins as the one that the forest grew on.
  std::vector<float> predict(size_t fold, const Binned& binned, Rows rows) const;

 private:
  struct Member {
    Candidate tree;
    std::vector<float> means;   // (nodes, options)
    std::vector<float> sizes;   // By node.
    std::vector<double> gains;  // By slot.
  };
  class Grower;

  // For each of the shrinkages in turn: (rows, options).
  std::vector<std::vector<float>> predict(size_t fold, const Binned& binned, Rows rows,
                                          const std::vector<float>& shrinkages) const;

  size_t options_;
  std::vector<Member> members_;
  float shrinkage_ = 0;
};

}  // namespace combitree::selection
