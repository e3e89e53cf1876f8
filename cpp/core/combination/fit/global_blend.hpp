// What is settled for the global blend before any tree is grown.
#pragma once

#include "combination/fit/fit.hpp"

namespace combitree {

// Sets the fit's prior, its dependence and its batches' offsets.
//
// Rows that depend on one another make the prior firmer. Where they are too few to overrule a poor
// prior, held-out loss chooses it. In time order the global weights are learnt within stretches of
// time, or they would favour whichever models shared the direction of a passing shock.
void settle_global_blend(Fit& fit);

}  // namespace combitree
