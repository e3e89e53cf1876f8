#include "consensus/mallows/centre.hpp"

#include <map>
#include <utility>

#include "consensus/mallows/votes.hpp"
#include "consensus/weighted.hpp"

namespace combitree::consensus {
namespace {

// Gives the node the voters' value over all their rows, and returns their mean count.
double pool(const Voters& voters, bool own_labels, Builder& builder, int32_t node) {
  double weight = 0, rows = 0;
  for (const Voter& voter : voters) weight += voter.weight;
  for (const Voter& voter : voters) rows += voter.weight / weight * voter.node().count;
  const size_t width = builder.parts.width;
  std::vector<Mean> means(width);
  std::vector<double> votes(width);
  for (const Voter& voter : voters) {
    const double share = voter.weight / weight * (rows > 0 ? voter.node().count / rows : 1);
    for (size_t c = 0; c < width; ++c) means[c].add(voter.tree->value(voter.index)[c], share);
    votes[label_of(*voter.tree, voter.index)] += share;
  }
  for (size_t c = 0; c < width; ++c) builder.value(node)[c] = means[c].value();
  if (own_labels)
    builder.parts.nodes[node].label =
        static_cast<int32_t>(std::max_element(votes.begin(), votes.end()) - votes.begin());
  return rows;
}

// For each holder of the centre's paths, how many of them it holds from there down.
using Kin = std::map<std::pair<const Tree*, int32_t>, double>;

Kin kin_of(const Paths& paths, const Outline& centre, Workers& workers) {
  Kin kin;
  for (auto path = centre.rbegin(); path != centre.rend(); ++path) {
    workers.check();
    for (const auto [t, node] : paths.holders(*path)) {
      const Tree* tree = paths.sample().trees[t];
      kin[{tree, node}] =
          1 + kin[{tree, tree->node(node).left}] + kin[{tree, tree->node(node).right}];
    }
  }
  return kin;
}

// The voters that hold the centre's path here, with weights that sum to 1.
Voters holders_among(const Voters& voters, Kin& kin) {
  Voters holders;
  double total = 0;
  for (Voter voter : voters) {
    if ((voter.kin = kin[{voter.tree, voter.index}]) == 0) continue;
    total += voter.weight = std::max(voter.weight, kLeastWeight);
    holders.push_back(voter);
  }
  for (Voter& holder : holders) holder.weight /= total;
  return holders;
}

bool is_minority(const Paths& paths, int32_t path, const std::vector<double>& weights) {
  double share = 0;
  for (const auto holder : paths.holders(path)) share += weights[holder.tree];
  return share <= 0.5 + kShareTolerance;
}

}  // namespace

Tree tree_of(const Paths& paths, const Outline& centre, const std::vector<double>& weights,
             Workers& workers, bool filled) {
  struct Place {
    int32_t node = 0;
    Voters voters;
  };
  const Sample& sample = paths.sample();
  const bool own_labels = sample.has_own_labels();
  Builder builder(sample.width(), sample.trees[0]->value(0), 0);
  std::vector<Node>& nodes = builder.parts.nodes;
  std::map<size_t, Place> places;  // By opening.
  for (size_t t = 0; t < sample.size(); ++t)
    places[0].voters.push_back({sample.trees[t], 0, weights[t]});
  nodes[0].count = pool(places[0].voters, own_labels, builder, 0);

  Kin kin = kin_of(paths, centre, workers);
  for (const int32_t path : centre) {
    workers.check();
    const auto place = places.find(paths[path].opening);
    if (place == places.end()) continue;  // Below a split that was left out.
    const int32_t node = place->second.node;
    Voters holders = holders_among(place->second.voters, kin);
    if (filled && is_minority(paths, path, weights) && has_nothing_to_part(holders, builder, node))
      continue;
    split_by_vote(holders, builder, node);
    double rows[2];
    for (const int side : {0, 1}) {
      Place& below = places[opening_below(path, side)] = {nodes[node].left + side, holders};
      for (Voter& voter : below.voters) voter.index = side ? voter.node().right : voter.node().left;
      rows[side] = pool(below.voters, own_labels, builder, below.node);
    }
    if (rows[0] + rows[1] > 0)
      for (const int side : {0, 1})
        nodes[nodes[node].left + side].count = nodes[node].count / (rows[0] + rows[1]) * rows[side];
  }
  return builder.finish();
}

}  // namespace combitree::consensus
