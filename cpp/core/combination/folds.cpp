#include "combination/folds.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/random.hpp"

namespace combitree {
namespace {

template <class Wanted>
std::vector<Row> rows_where(const Problem& problem, Wanted wanted) {
  const auto taken = [&](size_t row) { return wanted(row) & (problem.weights[row] > 0); };
  size_t count = 0;
  for (size_t row = 0; row < problem.table.rows; ++row) count += taken(row);
  std::vector<Row> rows(count);
  for (size_t row = 0, at = 0; at < count; at += taken(row++)) rows[at] = static_cast<Row>(row);
  return rows;
}

}  // namespace

std::vector<Row> weighted_rows(const Problem& problem) {
  return rows_where(problem, [](size_t) { return true; });
}

std::vector<Fold> folds_of(const Problem& problem, const int8_t* roles, size_t count) {
  std::vector<Fold> folds;
  for (size_t i = 0; i < count; ++i, roles += problem.table.rows) {
    Fold fold{rows_where(problem, [&](size_t row) { return roles[row] == kTrain; }),
              rows_where(problem, [&](size_t row) { return roles[row] == kHeldOut; })};
    if (!fold.train.empty() && !fold.held_out.empty()) folds.push_back(std::move(fold));
  }
  return folds;
}

// Each class deals from its own pack of parts, drawing at random until the pack is used up. Classes
// are told apart by order of appearance only, so renaming them changes nothing.
void deal_rows(const int32_t* labels, size_t rows, size_t parts, uint64_t seed, int32_t* out) {
  std::vector<std::vector<int32_t>> packs;
  Random random(seed);
  for (size_t row = 0; row < rows; ++row) {
    const auto label = static_cast<size_t>(labels[row]);
    if (label >= packs.size()) packs.resize(label + 1);
    std::vector<int32_t>& pack = packs[label];
    if (pack.empty()) {
      pack.resize(parts);
      std::iota(pack.begin(), pack.end(), 0);
    }
    int32_t& card = pack[(random.bits() >> 32) * pack.size() >> 32];
    out[row] = card;
    card = pack.back();
    pack.pop_back();
  }
}

}  // namespace combitree
