#include "combination/fit/validation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace combitree {
namespace {

template <class Wanted>
std::vector<Row> rows_where(size_t all, Weights weights, Wanted wanted) {
  const auto taken = [&](size_t row) { return size_t{wanted(row)} & (weights[row] > 0); };
  size_t count = 0;
  for (size_t row = 0; row < all; ++row) count += taken(row);
  std::vector<Row> rows(count);
  for (size_t row = 0, at = 0; at < count; at += taken(row++)) rows[at] = static_cast<Row>(row);
  return rows;
}

}  // namespace

std::vector<Row> weighted_rows(size_t rows, Weights weights) {
  return rows_where(rows, weights, [](size_t) { return true; });
}

std::vector<Fold> folds_of(const Validation& validation, size_t rows, Weights weights) {
  std::vector<Fold> folds;
  for (size_t i = 0; i < validation.folds; ++i) {
    const int8_t* roles = validation.roles + i * rows;
    const auto with = [&](Role role) {
      return rows_where(rows, weights, [=](size_t row) { return roles[row] == role; });
    };
    Fold fold{with(kTrain), with(kHeldOut), roles};
    if (!fold.train.empty() && !fold.held_out.empty()) folds.push_back(std::move(fold));
  }
  return folds;
}

double total_of(const BlockSums& sums) { return std::accumulate(sums.begin(), sums.end(), 0.0); }

double standard_error(const BlockSums& sums, const BlockSums& weights) {
  const double mean = total_of(sums) / total_of(weights);
  double blocks = 0, scatter = 0;
  for (size_t b = 0; b < kBlocks; ++b) {
    blocks += weights[b] > 0;
    scatter += (sums[b] - mean * weights[b]) * (sums[b] - mean * weights[b]);
  }
  return blocks < 2 ? 0 : std::sqrt(scatter * blocks / (blocks - 1));
}

// Only the blocks that got worse measure the noise, so a gain that lies in one block can be clear.
// Under chance they hold half of the scatter, and the test is a little stricter than one standard
// error.
bool is_clear_gain(const BlockSums& before, const BlockSums& after) {
  double setbacks = 0;
  for (size_t b = 0; b < kBlocks; ++b) setbacks += std::pow(std::max(after[b] - before[b], 0.0), 2);
  return total_of(before) * (1 - 1e-6) - total_of(after) > std::sqrt(4 * setbacks);
}

// Each stratum deals from its own pack of parts, drawing at random until the pack is used up.
// Strata are told apart by order of appearance only, so renaming them changes nothing.
void deal_rows(const int32_t* strata, size_t rows, size_t parts, uint64_t seed, int8_t* out) {
  std::vector<std::vector<int8_t>> packs;
  Random random(seed);
  for (size_t row = 0; row < rows; ++row) {
    const auto stratum = static_cast<size_t>(strata ? strata[row] : 0);
    if (stratum >= packs.size()) packs.resize(stratum + 1);
    std::vector<int8_t>& pack = packs[stratum];
    if (pack.empty()) {
      pack.resize(parts);
      std::iota(pack.begin(), pack.end(), 0);
    }
    int8_t& card = pack[(random.bits() >> 32) * pack.size() >> 32];
    out[row] = card;
    card = pack.back();
    pack.pop_back();
  }
}

}  // namespace combitree
