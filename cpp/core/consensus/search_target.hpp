// How a search adjusts what it aims at. Detailed models have memorised the table, so it is
// smoothed with synthetic rows. Coarse trees blur the borders between classes, so those are
// sharpened, which takes many rows: synthetic ones too, if the table is small.
#pragma once

#include "consensus/options.hpp"
#include "consensus/teacher.hpp"
#include "search/moves.hpp"

namespace combitree::consensus {

// How many synthetic rows to make from each real one.
size_t copies_for(const Teacher& teacher, const Table& table, const Splitting& splitting,
                  const ConsensusOptions& options, Workers& workers);

// A table too large for synthetic rows is smoothed more cheaply: a leaf of a few rows, which
// repeats their labels, is answered for by a node above it.
StandIns stand_ins_for(const Teacher& teacher, const Table& table, const ConsensusOptions& options,
                       Workers& workers);

bool should_sharpen(const Teacher& teacher, size_t rows, const ConsensusOptions& options);

// Gives each row's largest class share 1, and the others 0.
void harden(std::vector<double>& shares, size_t width);

// Moves each row's `width` class shares toward the largest.
std::vector<double> sharpened(std::vector<double> shares, size_t width);

// Synthetic rows can stray from where the data lie. They have if their tree fits the first `real`
// rows worse than a greedy tree of as many `leaves` fits real rows that it has not seen.
bool has_strayed(const Candidate& smoothed, size_t real, size_t leaves, Moves moves);

}  // namespace combitree::consensus
