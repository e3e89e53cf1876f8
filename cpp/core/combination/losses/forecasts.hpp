// What the losses of numbers share. For each quantile level, or the one point forecast:
//
//   answer = centre + unit * (b + sum over models k of w_k * (p_k - centre) / unit)
//
// centre  the mean of the models present. Shifting or scaling all numbers then changes no weight.
// unit    the size of a typical error: the setting "unit", times the row's spread if "by_spread".
// spread  the mean gap between the row's forecasts and their centre.
// clip    if not 0, forecasts are first held within so many median deviations of the row's median.
// level   one more input, if the caller asks for it: (centre - origin) / scale, within a limit.
// With
//         it a region can discount all the forecasts together, which weights that sum to one
//         cannot.
#pragma once

#include "combination/losses/loss.hpp"

namespace combitree {

class ForecastLoss : public Loss {
 public:
  bool classifies() const override { return false; }
  void load(const Predictions& predictions, Reading& reading) const override;
  void transform(Reading& reading) const override;
  // Quantiles are sorted, so that they never cross.
  void finish(Reading& reading) const override;
  size_t targets() const override { return width(); }
  // A target is the error of the centre, in units. A wild row counts for less.
  void prepare(Reading& reading, const double* y, double* targets, double* weights) const override;
  bool changes_weights() const override { return true; }
  size_t terms() const override { return models() + !level_.empty(); }
  bool is_centred() const override { return true; }

 protected:
  // The loss grows as the error to this `power`. Call `settle` once `report` works.
  ForecastLoss(Formula formula, int power) : Loss(std::move(formula)), power_(power) {}
  void settle(const Observations* seen);

  double wild_error() const { return wild_error_; }  // In units.

 private:
  // Fills in the centres, the inputs before they are divided by the unit, and the spreads as units.
  void measure(Reading& reading) const;
  void clip_forecasts(Reading& reading) const;
  void learn_clip(const Observations& seen, Rows sample);
  void learn_level(const Observations& seen, Rows sample);
  void learn_units(const Observations& seen, Rows sample);
  double raised(double size) const { return power_ == 2 ? size * size : size; }

  int power_;
  double clip_ = 0, unit_ = 1;
  bool by_spread_ = false;
  std::vector<double> level_;  // Its origin, scale and limit, or empty.
  // For training only.
  bool levels_scales_ = false;  // Rows count alike, however large their unit.
  double wild_error_ = 0, wild_input_ = 0, usual_unit_ = 1, wild_stake_ = 0;
};

}  // namespace combitree
