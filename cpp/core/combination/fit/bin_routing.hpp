// Which leaf of a tree just grown each training row is in, read from the bins.
#pragma once

#include <cstdint>
#include <vector>

#include "grow/grower.hpp"

namespace combitree {

// Node numbers must fit a byte, which lets 32 rows move in one instruction.
constexpr size_t kMostBinRoutedLeaves = 128;

// For the rows [begin, begin + count).
void route_by_bins(const std::vector<Split>& splits, const Binned& binned, size_t begin,
                   size_t count, uint8_t* nodes);

}  // namespace combitree
