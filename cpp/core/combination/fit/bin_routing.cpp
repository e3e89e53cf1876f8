#include "combination/fit/bin_routing.hpp"

#include <algorithm>

namespace combitree {
namespace {

COMBITREE_KERNEL void advance(const uint8_t* __restrict bins, uint8_t last_left, uint8_t also_left,
                              uint8_t node, uint8_t left_child, size_t count,
                              uint8_t* __restrict nodes) {
  for (size_t i = 0; i < count; ++i) {
    const bool left = (bins[i] <= last_left) | (bins[i] == also_left);
    const auto child = static_cast<uint8_t>(left_child + !left);
    nodes[i] = nodes[i] == node ? child : nodes[i];
  }
}

}  // namespace

void route_by_bins(const std::vector<Split>& splits, const Binned& binned, size_t begin,
                   size_t count, uint8_t* nodes) {
  std::fill_n(nodes, count, 0);
  const auto byte = [](auto number) { return static_cast<uint8_t>(number); };
  for (size_t node = 0; node < splits.size(); ++node) {
    const Cut& cut = splits[node].cut;
    const int32_t left = splits[node].left_child;
    if (left < 0) continue;
    if (const uint8_t* bins = binned.bytes(cut.slot); bins && !cut.categories)
      dispatch<advance>(bins + begin, byte(cut.last_left), byte(cut.also_left), byte(node),
                        byte(left), count, nodes);
    else
      with_sides(cut, binned, [=](auto goes_left) {
        for (size_t i = 0; i < count; ++i) {
          const uint8_t child = byte(left + !goes_left(static_cast<Row>(begin + i)));
          nodes[i] = nodes[i] == node ? child : nodes[i];
        }
      });
  }
}

}  // namespace combitree
