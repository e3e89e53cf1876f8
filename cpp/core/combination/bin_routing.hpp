// Which leaf of a tree just grown each training row is in, read from the bins.
#pragma once

#include <cstdint>
#include <vector>

#include "combination/grower.hpp"

namespace combitree {

// Node numbers must fit a byte, which lets 32 rows move in one instruction.
constexpr size_t kMostBinRoutedLeaves = 128;

class BinRouter {
 public:
  BinRouter(const Grown& grown, const Binned& binned);

  void route(size_t begin, size_t count, uint8_t* nodes) const;

  struct Step {
    const uint8_t* bins;
    const Split* categories;  // Null for a threshold.
    uint8_t node, left_child;
    uint8_t last_left, also_left;  // The bins up to one, and the missing bin if it goes left.
  };

 private:
  std::vector<Step> steps_;
};

}  // namespace combitree
