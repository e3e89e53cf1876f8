// Which rows judge a fit, and how sure their verdict is.
//
// block  rows that may depend on one another, such as a group's or a stretch of time's. Standard
//        errors come from the scatter between blocks.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "data/rows.hpp"

namespace combitree {

// Mirrored in python/combitree/data/folds.py.
enum Role : int8_t { kUnused, kTrain, kHeldOut };
constexpr size_t kBlocks = 32;

struct Validation {
  const int8_t* roles = nullptr;  // (folds, rows)
  size_t folds = 0;
  bool is_shuffled = true;           // The held-out rows are like the others.
  const uint8_t* blocks = nullptr;   // For each row; null if the rows are independent.
  const uint8_t* batches = nullptr;  // For each row, or null. See combination/inputs.hpp.

  size_t block(Row row) const { return blocks ? blocks[row] % kBlocks : row * 0x9e3779b1u >> 27; }
};

// Both lists hold only rows of positive weight.
struct Fold {
  std::vector<Row> train, held_out;
  const int8_t* roles;
};

std::vector<Row> weighted_rows(size_t rows, Weights weights);
// Leaves out a fold that has no rows on one side.
std::vector<Fold> folds_of(const Validation& validation, size_t rows, Weights weights);

using BlockSums = std::array<double, kBlocks>;

double total_of(const BlockSums& sums);
// Of the total, for blocks of these weights.
double standard_error(const BlockSums& sums, const BlockSums& weights);
// True if the losses `after` are below those `before` by more than chance would make them.
bool is_clear_gain(const BlockSums& before, const BlockSums& after);

// Deals the rows into `parts` at random, so that each stratum is spread evenly.
void deal_rows(const int32_t* strata, size_t rows, size_t parts, uint64_t seed, int8_t* out);

}  // namespace combitree
