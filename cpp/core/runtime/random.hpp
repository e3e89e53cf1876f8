// SplitMix64. The standard library's distributions differ between platforms; this does not.
#pragma once

#include <cstdint>

namespace combitree {

class Random {
 public:
  // Give each task its own `stream`, so that draws do not depend on the number of threads.
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

  uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15); }
  // In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  // In [0, 1), from nothing but its arguments.
  static double of(uint64_t item, uint64_t seed) {
    return static_cast<double>(mix((item + 1) * 0x9e3779b97f4a7c15 + seed) >> 11) * 0x1p-53;
  }
  // In [0, count).
  uint64_t below(uint64_t count) { return bits() % count; }

 private:
  static uint64_t mix(uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  uint64_t state_;
};

}  // namespace combitree
