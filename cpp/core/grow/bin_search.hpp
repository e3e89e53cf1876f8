// The best cut of one slot, from its histogram of Gram statistics.
#pragma once

#include "grow/scan.hpp"
#include "tree/cut.hpp"

namespace combitree {

// Which boundaries between bins to try: every `step`th, from `first`.
struct Boundaries {
  size_t step = 1, first = 0;
};

// `histogram` is (bins, width), and `scanner` has been started on their sum. The gain is 0 if there
// is no cut. `order` is scratch space.
template <class Real>
Offer best_bin_cut(const Binned& binned, size_t slot, const Real* histogram, Boundaries boundaries,
                   Scanner<Real>& scanner, std::vector<Bin>& order);

}  // namespace combitree
