// An outline names features only. Everything else that a tree needs comes from its paths' holders.
#pragma once

#include "consensus/metrics/paths.hpp"

namespace combitree::consensus {

// Rules go by vote, as in votes.hpp, and values are pooled. `weights` are positive.
// If the centre was `filled`, a minority's split that would have an empty side is left out.
Tree tree_of(const Paths& paths, const Outline& centre, const std::vector<double>& weights,
             Workers& workers, bool filled = false);

}  // namespace combitree::consensus
