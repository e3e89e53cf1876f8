// The search's tuning constants, each with its reason.
#pragma once

#include <cstddef>

namespace combitree::search_tuning {

// Synthetic rows. Nearness is judged on the strongest features, as many as fill one vector of
// bytes, and among a pool of rows, so that its cost grows only in step with the table.
constexpr size_t kNearFeatures = 32, kPoolBits = 12, kPool = size_t{1} << kPoolBits;
// A row moves by this share of the way between two of so many neighbours. Shorter steps stay where
// a forest has memorised the labels, and longer ones leave the data.
constexpr size_t kNeighbours = 16;
constexpr double kStride = 0.6;

// A chain starts for each so many greedy trees that the effort would pay for. With less, none of
// them gets far enough to be told from the others.
constexpr double kGreedyTreesPerChain = 10, kMostChains = 16;
constexpr size_t kRounds = 3;
// Of the effort, for the ascents from the starts. Shaking gains more than longer ascents.
constexpr double kStartsShare = 0.2;
// Failed shakes in a row, for each leaf, that end a round. It spares small problems the full
// effort.
constexpr size_t kPatience = 8;
// The chances that a shake lifts a cut from below, and that it keeps the old
// subtree on both sides of the new cut. Each reaches optima that the best cuts alone do not.
constexpr double kPromote = 0.35, kGraft = 0.3;
// A shake chooses among the best cuts of this many slots.
constexpr size_t kKeptOffers = 8;

// Measured nanoseconds to send a row through a cut, and to visit a node.
constexpr double kRouteEffort = 2.5, kNodeEffort = 300;

}  // namespace combitree::search_tuning
