// The log loss for two classes. The one score is the log-odds of the second class, and a model's
// input is its own: ln((p + s) / (1 - p + s)), with s the smoothing.
#pragma once

#include "combination/losses/probabilities.hpp"

namespace combitree {

class TwoClasses : public ProbabilityLoss {
 public:
  size_t outputs() const override { return 1; }
  void transform(Reading& reading) const override;
  void finish(Reading& reading) const override;
  void slopes(const Slopes& slopes) const override;
  Prices prices() const override;

  // Call `smooth` before anything else.
  TwoClasses(Formula formula, const Observations* seen);
  void smooth(const Observations* seen) { smoothing_ = smoothing_for(seen); }

 private:
  double smoothing_ = 0;
};

}  // namespace combitree
