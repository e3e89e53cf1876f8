// Boosting. Each fold boosts its own model, all stop where the held-out objective stops falling,
// and their coefficients are averaged. If that would leave rows untrained on, one model takes them
// all.
#pragma once

#include <optional>
#include <vector>

#include "combination/fit/fit.hpp"

namespace combitree {

struct BoostOptions {
  size_t max_rounds;
  std::optional<double> learning_rate;  // Without it, it goes by the rows.
  uint64_t seed;
};

struct BoostFit {
  Blend blend;
  size_t rounds;
  double learning_rate;
  // The held-out objective after 0, 1, ... rounds, scaled to start at the global blend's reported
  // mean loss. Empty if there were no folds.
  std::vector<double> held_out_losses;
  double held_out_loss;       // As reported, at the best round.
  std::vector<double> gains;  // For each feature, its held-out credit beyond chance.
};

// With no folds it returns the global blend. Counts each round in workers.progress.
BoostFit fit_boosted(const Fit& fit, const BoostOptions& options);

}  // namespace combitree
