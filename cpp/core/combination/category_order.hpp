#pragma once

#include <cstdint>

#include "combination/gram.hpp"

namespace combitree {

// Sorts `count` bins of a histogram so that those that would move the region's coefficients the
// same way lie together: by the first principal component of their whitened gradients.
template <class Real>
void order_categories(const Real* histogram, const Real* total, const Criterion<Real>& criterion,
                      GramShape shape, uint8_t* bins, size_t count);

}  // namespace combitree
