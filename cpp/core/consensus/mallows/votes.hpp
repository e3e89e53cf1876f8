// The sample's splits that share a path vote on the centre's rule there.
#pragma once

#include <vector>

#include "tree/builder.hpp"

namespace combitree::consensus {

struct Voter {
  const Tree* tree;
  int32_t index;
  double weight;   // Positive.
  double kin = 1;  // How many of the centre's splits it has from here down.

  const Node& node() const { return tree->node(index); }
  const CategorySets& sets() const { return tree->parts().sets[node().rule.sets]; }
};
using Voters = std::vector<Voter>;

// True if the voters part categories, of which the leaf's ancestors let at most one through.
bool has_nothing_to_part(const Voters& voters, const Builder& builder, int32_t node);

// Splits the builder's leaf by the elected rule, which places every row and leaves no side empty
// unless it has nothing to part. Then lowers the weight of each voter whose own split divides its
// rows unlike that rule.
void split_by_vote(Voters& voters, Builder& builder, int32_t node);

}  // namespace combitree::consensus
