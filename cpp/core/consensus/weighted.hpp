// Weighted quantiles.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "consensus/sample.hpp"
#include "data/mean.hpp"

namespace combitree::consensus {

struct Weighted {
  double value, weight;
  size_t id = 0;
};

// The least entry with at least `share` of the weight at or below it. `entries` must not be empty.
inline Weighted quantile(std::vector<Weighted> entries, double share) {
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Weighted& a, const Weighted& b) { return a.value < b.value; });
  double total = 0, below = 0;
  for (const Weighted& entry : entries) total += entry.weight;
  for (const Weighted& entry : entries)
    if ((below += entry.weight) >= (share - kShareTolerance) * total) return entry;
  return entries.back();
}

}  // namespace combitree::consensus
