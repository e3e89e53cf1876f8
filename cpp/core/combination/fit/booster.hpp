// One boosted model while it is being fitted.
#pragma once

#include <map>
#include <vector>

#include "combination/fit/fit.hpp"
#include "grow/grower.hpp"

namespace combitree {

struct RoundOptions {
  double learning_rate, shrinkage;
};

// One round's tree for one output. Its values are the steps, at the learning rate.
struct Correction {
  TreeParts parts;
  // By feature: how much its splits lowered the held-out objective, to first order.
  std::map<int32_t, BlockSums> credits;
};

// One thread's buffers.
struct BoostScratch {
  Grower<float> grower;
  Aligned<Row> sample;
};

class Booster {
 public:
  // Starts from these coefficients. It trains on the fold's rows, or on all if that is null.
  Booster(const Fit& fit, RoundOptions options, const Fold* fold, std::vector<double> start);

  const std::vector<double>& start() const { return start_; }
  void train_on_all() { fold_ = nullptr; }

  // Brings the slopes up to date with the scores, and returns the held-out objective.
  BlockSums refresh();
  // Grows a tree and adds it to the output's scores. Different outputs may run at the same time.
  Correction add_tree(size_t output, Random random, BoostScratch& scratch);

 private:
  struct Sample {
    Rows rows;
    double dispersion;
  };
  // Scales the slopes of the rows that it takes by the number that each stands for.
  Sample sample_rows(size_t output, uint32_t seed, Row* out);
  // Adds each row's step to its score. Returns, for each node and block, the held-out gradient.
  std::vector<float> apply(const Round& round, const std::vector<Split>& splits,
                           const std::vector<float>& steps);

  const Fit& fit_;
  const Inputs& inputs_;
  RoundOptions options_;
  const Fold* fold_;
  std::vector<double> start_;
  std::vector<double>
      importance_;  // For each output, the training rows' total at the last sampling.
  Aligned<float> scores_, g_, h_;  // (outputs, Inputs::stride). The slopes are weighted.
};

}  // namespace combitree
