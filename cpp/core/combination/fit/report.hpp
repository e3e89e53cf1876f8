// What a fit tells its reader. Losses here are those that the loss reports, not its objective.
#pragma once

#include <vector>

#include "combination/fit/fit.hpp"

namespace combitree {

// The total weighted loss of a blend on some rows.
double reported_loss(const Fit& fit, const Blend& blend, Rows rows);

// Each model's mean loss on the held-out rows that it answers; NaN if there are none.
std::vector<double> held_out_model_losses(const Fit& fit);
// The weight of all the folds' held-out rows.
double held_out_weight(const Fit& fit);

// For the training rows in each leaf, from left to right.
struct RegionReport {
  std::vector<double> outcomes;  // (leaves, classes) shares, or (leaves, 1) means.
  std::vector<double> losses;    // (leaves, models)
};
RegionReport report_regions(const Fit& fit, const Tree& tree);

// The standard deviation of each model's input. A weight times this does not change when the
// model's input is rescaled. It is 1 for forecasts, which all have the target's scale.
std::vector<double> input_spreads(const Fit& fit);

}  // namespace combitree
