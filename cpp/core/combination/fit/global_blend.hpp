// What is settled for the global blend before any tree is grown.
#pragma once

#include "combination/fit/fit.hpp"

namespace combitree {

// Gives each batch its offset. The intercept is left as what suits a row of no known batch.
void fit_batch_offsets(Fit& fit);

// Where the rows are too few to overrule a poor prior, chooses by held-out loss how firm it is and,
// unless the caller gave one, how many of the best models share its weight.
void choose_prior(Fit& fit);

}  // namespace combitree
