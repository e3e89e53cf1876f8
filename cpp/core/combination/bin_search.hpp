// The best split of one feature, from its histogram.
#pragma once

#include "combination/scan.hpp"

namespace combitree {

// Which boundaries between bins to try: every `step`th, from `first`.
struct Boundaries {
  size_t step = 1, first = 0;
};

// `histogram` is (bins, width), and `total` their sum. A numeric feature is tried with its missing
// values on each side. For categories, every subset is tried if there are few; otherwise they are
// put in a line by how they would move the weights, and each cut of that line is tried.
template <class Real>
Split best_bin_split(const Real* histogram, const Real* total, const FeatureBins& bins,
                     const Criterion<Real>& criterion, Boundaries boundaries,
                     Scanner<Real>& scanner);

}  // namespace combitree
