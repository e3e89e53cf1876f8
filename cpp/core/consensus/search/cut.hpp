// The search works on binned rows. A cut is a rule on one slot's bins.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "data/binned.hpp"

namespace combitree::consensus {

constexpr size_t kBins = kMostBins + 1;

struct Cut {
  uint32_t slot = 0;
  std::array<uint64_t, kBins / 64> left{};

  bool sends_left(size_t bin) const { return left[bin / 64] >> bin % 64 & 1; }
  void send_left(size_t bin) { left[bin / 64] |= uint64_t{1} << bin % 64; }
  // Bins [0, end).
  void send_left_below(size_t end) {
    for (size_t word = 0; word < end / 64; ++word) left[word] = ~uint64_t{0};
    if (end % 64) left[end / 64] |= (uint64_t{1} << end % 64) - 1;
  }
};

struct Offer {
  Cut cut;
  double gain = -std::numeric_limits<double>::infinity();
};

// The best cut of one slot. `scanner` knows the rows:
//   rows(bin)                 how many are in the bin;
//   key(bin)                  what to sort categories by;
//   gains(order, count, out)  out[i] is the gain of sending bins order[0..i] left, if any stay.
template <class Scanner>
Offer best_cut(const Binned& binned, size_t slot, Scanner&& scanner) {
  const FeatureBins& bins = binned.bins(slot);
  const size_t missing = bins.missing_bin();
  uint8_t order[kBins];
  double gains[kBins];
  size_t count = 0;
  for (size_t bin = 0; bin <= missing; ++bin) {
    order[count] = static_cast<uint8_t>(bin);
    count += scanner.rows(bin) > 0;
  }
  Offer best{{static_cast<uint32_t>(slot)}};
  const auto scan = [&](size_t first) {
    if (first + 1 >= count) return;
    scanner.gains(order, count, gains);
    const size_t last = std::max_element(gains + first, gains + count - 1) - gains;
    if (!(gains[last] > best.gain)) return;
    best.gain = gains[last];
    best.cut.left = {};
    for (size_t i = 0; i <= last; ++i) best.cut.send_left(order[i]);
    if (bins.is_categorical()) return;
    // Halfway across any empty bins, or past them all if only the missing values go right.
    const size_t next = order[last + 1];
    best.cut.send_left_below(next == missing ? missing : (order[last] + next + 1) / 2);
  };
  if (bins.is_categorical() && count > 2) {
    double keys[kBins];
    for (size_t i = 0; i < count; ++i) keys[order[i]] = scanner.key(order[i]);
    std::stable_sort(order, order + count, [&](uint8_t a, uint8_t b) { return keys[a] < keys[b]; });
  }
  scan(0);
  if (!bins.is_categorical() && scanner.rows(missing) > 0) {
    std::rotate(order, order + count - 1, order + count);
    scan(1);
  }
  return best;
}

}  // namespace combitree::consensus
