#pragma once

#include "consensus/options.hpp"
#include "data/table.hpp"

namespace combitree::consensus {

struct Medoid {
  size_t index;
  Tree tree;
};

// The sample tree that, cut to the options' limits, has the least mean distance to the sample.
// `paths` are needed for the topology metric, and `table` for the others.
Medoid medoid_of(const Sample& sample, const Paths* paths, const Table* table,
                 const ConsensusOptions& options, Workers& workers);

}  // namespace combitree::consensus
