// Instruction-set dispatch. Write a hot loop once, as a COMBITREE_KERNEL on raw pointers, and call
// it as dispatch<kernel>(arguments...). It is compiled for the baseline and for AVX2.
// Keep Eigen out of kernels: per-target copies of its templates break the one-definition rule.
#pragma once

#include <cstdlib>

#if defined(__GNUC__)
#define COMBITREE_KERNEL __attribute__((always_inline)) inline
#define COMBITREE_PREFETCH(address) __builtin_prefetch(address)
#else
#define COMBITREE_KERNEL __forceinline
#define COMBITREE_PREFETCH(address) static_cast<void>(address)
#endif

// Put before a short loop whose turns are independent. Without it GCC unrolls such a loop first,
// and then often fails to put it in vector lanes.
#if defined(__GNUC__) && !defined(__clang__)
#define COMBITREE_LANES _Pragma("GCC unroll 2") _Pragma("GCC ivdep")
#else
#define COMBITREE_LANES
#endif

namespace combitree {

#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)

// Setting COMBITREE_BASELINE in the environment forces the baseline.
inline bool uses_avx2() {
  static const bool chosen = __builtin_cpu_supports("avx2") && !std::getenv("COMBITREE_BASELINE");
  return chosen;
}

template <auto Kernel, class... Arguments>
__attribute__((target("avx2"))) auto with_avx2(Arguments... arguments) {
  return Kernel(arguments...);
}

template <auto Kernel, class... Arguments>
auto dispatch(Arguments... arguments) {
  return uses_avx2() ? with_avx2<Kernel>(arguments...) : Kernel(arguments...);
}

#else

inline bool uses_avx2() { return false; }

template <auto Kernel, class... Arguments>
auto dispatch(Arguments... arguments) {
  return Kernel(arguments...);
}

#endif

}  // namespace combitree
