// Which rows train and which are held out, for choosing a combiner's size.
#pragma once

#include <cstdint>
#include <vector>

#include "combination/pool.hpp"

namespace combitree {

enum Role : int8_t { kUnused, kTrain, kHeldOut };

struct Fold {
  std::vector<Row> train, held_out;
};

// The rows of positive weight.
std::vector<Row> weighted_rows(const Problem& problem);

// `roles` is (folds, rows). Rows of zero weight are dropped, and so is a fold with an empty side.
std::vector<Fold> folds_of(const Problem& problem, const int8_t* roles, size_t folds);

// Writes each row's part, from 0 to parts - 1: random, but even within every class.
void deal_rows(const int32_t* labels, size_t rows, size_t parts, uint64_t seed, int32_t* out);

}  // namespace combitree
