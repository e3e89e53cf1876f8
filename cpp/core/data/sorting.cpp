#include "data/sorting.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace combitree {
namespace {

// An integer that sorts as the value does, to float precision.
uint32_t coarse_key(double value) {
  if (std::isnan(value)) return ~uint32_t{0};
  const float rounded = static_cast<float>(std::clamp(value, -3e38, 3e38)) + 0.0f;  // No -0.
  uint32_t bits;
  std::memcpy(&bits, &rounded, sizeof bits);
  return bits >> 31 ? ~bits : bits | 0x80000000u;
}

}  // namespace

// A radix sort on the coarse keys, several times quicker than comparing, and then a comparison
// sort of the few runs that those keys leave unresolved.
std::vector<Row> ascending_order(const std::vector<double>& values) {
  const size_t count = values.size();
  std::vector<uint64_t> items(count), spare(count);
  for (size_t i = 0; i < count; ++i) items[i] = uint64_t{coarse_key(values[i])} << 32 | i;
  for (int shift = 32; shift < 64; shift += 8) {
    size_t next[257] = {};
    for (const uint64_t item : items) ++next[(item >> shift & 255) + 1];
    std::partial_sum(next, next + 257, next);
    for (const uint64_t item : items) spare[next[item >> shift & 255]++] = item;
    items.swap(spare);
  }
  std::vector<Row> order(count);
  for (size_t i = 0; i < count; ++i) order[i] = static_cast<Row>(items[i]);
  const auto less = [&](Row a, Row b) { return values[a] < values[b]; };
  for (size_t begin = 0, end = 0; begin < count; begin = end) {
    while (end < count && items[end] >> 32 == items[begin] >> 32) ++end;
    if (!std::is_sorted(order.data() + begin, order.data() + end, less))
      std::stable_sort(order.data() + begin, order.data() + end, less);
  }
  return order;
}

}  // namespace combitree
