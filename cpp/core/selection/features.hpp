// Which features a selection tree may split on.
#pragma once

#include <vector>

#include "selection/problem.hpp"

namespace combitree::selection {

// Bins for the features, but for those with many categories that tell nothing of other folds'
// regrets. Such a column can fit any noise, and would crowd out the splits that are real.
std::vector<FeatureBins> usable_bins(const Problem& problem, const Table& table,
                                     const Options& options, Workers& workers);

// The positions of the `most` largest strengths, the largest first.
std::vector<size_t> strongest(const std::vector<double>& strengths, size_t most);

// The `most` features whose best single cut removes most of the regrets' squared error.
std::vector<FeatureBins> screened(std::vector<FeatureBins> bins, size_t most,
                                  const Problem& problem, const Table& table, Workers& workers);

}  // namespace combitree::selection
