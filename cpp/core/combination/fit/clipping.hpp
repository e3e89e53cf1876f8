// Whether to keep the clipping of forecasts that the loss chose; see losses/forecasts.hpp.
#pragma once

#include "combination/fit/fit.hpp"

namespace combitree {

// The loss does not see X. To it, a model that is right where the others are wrong looks like one
// that is wild now and then. So two small trees are grown on some rows, with and without clipping.
// If the second does clearly better on other rows, its loss becomes the fit's. Call this before
// the fit has its inputs.
void reconsider_clipping(Fit& fit);

}  // namespace combitree
