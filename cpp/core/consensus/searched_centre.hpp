// The tree of least mean distance under the partition or the matching metric.
#pragma once

#include "consensus/options.hpp"
#include "data/table.hpp"

namespace combitree::consensus {

struct Searched {
  Tree tree;
  bool smoothed;  // Its values are means over synthetic rows as well as the table's.
};

Searched search_centre(const Sample& sample, const Table& table, const ConsensusOptions& options,
                       Workers& workers);

}  // namespace combitree::consensus
