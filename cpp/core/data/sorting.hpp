#pragma once

#include <vector>

#include "data/table.hpp"

namespace combitree {

// The positions of `values` from least to greatest, NaN last and ties in their first order.
std::vector<Row> ascending_order(const std::vector<double>& values);

}  // namespace combitree
