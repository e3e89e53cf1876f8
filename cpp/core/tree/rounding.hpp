// What the training rows say about how to print a tree.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "data/table.hpp"
#include "runtime/workers.hpp"
#include "tree/tree.hpp"

namespace combitree {

struct Rounding {
  // A feature, a threshold on it, and the shortest number that parts the column in the same way.
  // A threshold that has all the rows on one side is left out.
  std::vector<std::tuple<int32_t, double, double>> thresholds;
  std::vector<int32_t> gaps;  // The tree's features that have missing cells.
};

// The features in `times` count seconds, so whole days, hours and minutes are shortest there.
Rounding rounding_of(const Tree& tree, const Table& table, const std::vector<int32_t>& times,
                     Workers& workers);

}  // namespace combitree
