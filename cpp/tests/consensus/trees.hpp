// Random regression trees and rows to test on.
#pragma once

#include <cmath>
#include <vector>

#include "consensus/sample.hpp"
#include "data/table.hpp"
#include "runtime/random.hpp"
#include "tree/builder.hpp"

namespace combitree::consensus {

constexpr size_t kFeatures = 4;

struct RandomSample {
  std::vector<Tree> owned;
  std::vector<double> cells;
  Table table;

  RandomSample(size_t trees, size_t splits, size_t width, size_t rows) : cells(rows * kFeatures) {
    Random random(trees);
    for (size_t t = 0; t < trees; ++t) {
      Builder builder(width, std::vector<double>(width).data(), 100);
      while (builder.parts.nodes.size() < 2 * splits) {
        const auto node = static_cast<int32_t>(random.below(builder.parts.nodes.size()));
        const Rule rule{static_cast<int32_t>(random.below(kFeatures)), -1, random.uniform()};
        if (builder.parts.nodes[node].is_leaf())
          builder.split(node, rule, static_cast<Way>(random.below(3)));
      }
      for (double& value : builder.parts.values) value = random.uniform();
      owned.push_back(builder.finish());
    }
    for (double& cell : cells) cell = random.below(20) ? random.uniform() : std::nan("");
    table = table_of(cells.data(), rows, kFeatures);
  }

  Sample sample() const {
    Trees trees;
    std::vector<double> weights;
    for (const Tree& tree : owned) {
      trees.push_back(&tree);
      weights.push_back(static_cast<double>(1 + trees.size() % 3));
    }
    return {trees, weights, false};
  }
};

}  // namespace combitree::consensus
