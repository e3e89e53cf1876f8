#include "combination/bin_routing.hpp"

#include <algorithm>

namespace combitree {
namespace {

// The grower numbers a right child just after its sibling.
COMBITREE_KERNEL void advance(BinRouter::Step step, size_t begin, size_t count,
                              uint8_t* __restrict nodes) {
  const uint8_t* __restrict bins = step.bins + begin;
  const auto move = [&](size_t i, bool left) {
    const auto child = static_cast<uint8_t>(step.left_child + !left);
    nodes[i] = nodes[i] == step.node ? child : nodes[i];
  };
  if (step.categories)
    for (size_t i = 0; i < count; ++i) move(i, step.categories->left[bins[i]]);
  else
    for (size_t i = 0; i < count; ++i)
      move(i, (bins[i] <= step.last_left) | (bins[i] == step.also_left));
}

}  // namespace

BinRouter::BinRouter(const Grown& grown, const Binned& binned) {
  for (size_t i = 0; i < grown.parts.nodes.size(); ++i) {
    const Node& node = grown.parts.nodes[i];
    if (node.is_leaf()) continue;
    const Split& split = grown.splits[i];
    const FeatureBins& bins = binned.bins(split.slot);
    steps_.push_back({binned.column(split.slot), bins.is_categorical() ? &split : nullptr,
                      static_cast<uint8_t>(i), static_cast<uint8_t>(node.left),
                      static_cast<uint8_t>(split.left.count() - split.missing_left - 1),
                      static_cast<uint8_t>(split.missing_left ? bins.missing_bin() : 0)});
  }
}

void BinRouter::route(size_t begin, size_t count, uint8_t* nodes) const {
  std::fill_n(nodes, count, 0);
  for (const Step& step : steps_) dispatch<advance>(step, begin, count, nodes);
}

}  // namespace combitree
