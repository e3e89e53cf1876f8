// One fold's boosted model while it is being fitted.
#pragma once

#include <memory>
#include <vector>

#include "combination/boosting.hpp"
#include "combination/grower.hpp"
#include "combination/round_pool.hpp"

namespace combitree {

// What the folds share.
struct BoostSetting {
  const Problem& problem;
  const Binned& binned;
  const Logits& logits;
  const BoostOptions& options;
};

// One thread's buffers.
struct BoostScratch {
  Grower<float> grower;
  Aligned<Slope> slopes;
  std::vector<Row> sample;
};

// One round's tree for one group. Its values are the leaves' steps, at the learning rate.
struct Correction {
  TreeParts parts;
  std::vector<double> gains;  // For each node.
};

class Booster {
 public:
  // Starts from the global blend of the fold's training rows.
  Booster(const BoostSetting& setting, const Fold& fold, Workers& workers);

  const std::vector<double>& start() const { return start_; }

  // Brings the probabilities up to date with the scores, and returns the total held-out loss.
  double refresh(Workers& workers);
  // Grows a tree and adds it to the group's scores. Different groups may run at the same time.
  Correction add_tree(size_t group, Random random, BoostScratch& scratch, Workers& workers);

 private:
  void sample_rows(size_t group, uint64_t seed, BoostScratch& scratch, Workers& workers);

  const BoostSetting& setting_;
  const Fold& fold_;
  size_t rows_;
  std::vector<double> start_;
  std::vector<double>
      importance_;  // For each group, the training rows' total at the last sampling.
  Aligned<float> scores_, probabilities_;  // (groups, rows)
};

}  // namespace combitree
