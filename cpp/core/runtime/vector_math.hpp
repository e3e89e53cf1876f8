// exp, log and dot products that compilers can put in vector lanes, as they cannot the C library's.
// They use only +, -, * and /, so they give the same bits on every path.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "runtime/dispatch.hpp"

namespace combitree {

constexpr size_t kLanes = 8;

constexpr size_t whole_lanes(size_t count) { return (count + kLanes - 1) / kLanes * kLanes; }

template <class To, class From>
COMBITREE_KERNEL To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// c[0] + x * (c[1] + x * ...), unrolled.
template <class Real, class... Rest>
COMBITREE_KERNEL Real polynomial(Real x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0)
    return static_cast<Real>(first);
  else
    return static_cast<Real>(first) + x * polynomial(x, rest...);
}

// e^x, for x clamped to the range where the result is a normal number.
// Adding `kRound` rounds x / ln 2 to an integer k, left in the low bits; then e^x = 2^k e^r.
COMBITREE_KERNEL double lane_exp(double x) {
  constexpr double kRound = 0x1.8p52;
  x = x < -700 ? -700 : x > 700 ? 700 : x;
  const double shifted = x * 1.4426950408889634 + kRound, k = shifted - kRound;
  const double r = x - k * 0x1.62e42feep-1 - k * 0x1.a39ef35793c76p-33;
  return polynomial(r, 1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320,
                    1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600) *
         same_bits<double>((same_bits<uint64_t>(shifted) + 1023) << 52);
}

COMBITREE_KERNEL float lane_exp(float x) {
  constexpr float kRound = 0x1.8p23f;
  x = x < -30 ? -30 : x > 30 ? 30 : x;  // Tighter, so that products of results stay normal.
  const float shifted = x * 1.442695f + kRound, r = x - (shifted - kRound) * 0.69314718f;
  return polynomial(r, 1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120) *
         same_bits<float>((same_bits<uint32_t>(shifted) + 127) << 23);
}

// ln x for a positive normal x = 2^k m, with m near 1 and ln m = 2 atanh((m - 1) / (m + 1)).
COMBITREE_KERNEL double lane_log(double x) {
  constexpr uint64_t kOne = 0x3ff0000000000000, kRootHalf = 0x3fe6a09e667f3bcd;
  const uint64_t bits = same_bits<uint64_t>(x) + (kOne - kRootHalf);
  const double k = same_bits<double>(bits >> 52 | 0x4330000000000000) - (0x1p52 + 1023);
  const double m = same_bits<double>((bits & 0x000fffffffffffff) + kRootHalf);
  const double s = (m - 1) / (m + 1);
  return k * 0.6931471805599453 + 2 * s *
                                      polynomial(s * s, 1, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11,
                                                 1. / 13, 1. / 15, 1. / 17, 1. / 19);
}

COMBITREE_KERNEL float lane_log(float x) {
  constexpr uint32_t kOne = 0x3f800000, kRootHalf = 0x3f3504f3;
  const uint32_t bits = same_bits<uint32_t>(x) + (kOne - kRootHalf);
  const auto k = static_cast<float>(static_cast<int32_t>(bits >> 23) - 127);
  const float m = same_bits<float>((bits & 0x007fffff) + kRootHalf), s = (m - 1) / (m + 1);
  return k * 0.69314718f + 2 * s * polynomial(s * s, 1, 1. / 3, 1. / 5, 1. / 7, 1. / 9);
}

// Adds to sums[j] the dot product of `a` with the j-th `count` numbers of `b`. That is whole lanes.
template <size_t kColumns, class Real>
COMBITREE_KERNEL void lane_dots(const Real* a, const Real* b, size_t count, double* sums) {
  Real parts[kColumns][kLanes] = {};
  for (const Real* end = a + count; a != end; a += kLanes, b += kLanes)
    for (size_t j = 0; j < kColumns; ++j)
      COMBITREE_LANES for (size_t lane = 0; lane < kLanes; ++lane) parts[j][lane] +=
          a[lane] * b[j * count + lane];
  for (const Real* part : parts)
    *sums++ +=
        ((part[0] + part[4]) + (part[2] + part[6])) + ((part[1] + part[5]) + (part[3] + part[7]));
}

template <class Real>
COMBITREE_KERNEL double lane_dot(const Real* a, const Real* b, size_t count) {
  double sum = 0;
  lane_dots<1>(a, b, count, &sum);
  return sum;
}

template <class Real>
COMBITREE_KERNEL void subtract_from(Real* __restrict sum, const Real* __restrict term,
                                    size_t count) {
  for (size_t i = 0; i < count; ++i) sum[i] -= term[i];
}

template <class Real>
COMBITREE_KERNEL void add_to(Real* __restrict sum, const Real* __restrict term, size_t count) {
  for (size_t i = 0; i < count; ++i) sum[i] += term[i];
}

// Calls work(size), with the size as a compile-time constant if it is from 1 to kMost, and else 0.
template <size_t kMost, class Work>
auto with_fixed_size(size_t size, Work&& work) {
  if constexpr (kMost == 0)
    return work(std::integral_constant<size_t, 0>{});
  else
    return size == kMost ? work(std::integral_constant<size_t, kMost>{})
                         : with_fixed_size<kMost - 1>(size, work);
}

}  // namespace combitree
