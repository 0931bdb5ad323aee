// The operations that pair formulas are written in, for one double or one float. The OpenMP back
// end supplies the same ones for SIMD packs. Each has exactly one IEEE result, so a formula gives
// the same bits wherever it runs; no compiler may fuse or reorder them.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "support/portable.hpp"

namespace comd {

template <class To, class From>
COMD_INLINE To bitCast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

/// What goes with a number type: `Real` is one of its lanes, `Word` an unsigned integer of the
/// same width, `Index` a table index, `Float` floats that fill the same space and `Mask` a
/// comparison.
template <class N>
struct Family {
  using Real = N;
  using Word = std::conditional_t<sizeof(N) == 8, std::uint64_t, std::uint32_t>;
  using Index = std::int32_t;
  using Float = float;
  using Mask = bool;
};
template <class N>
using RealOf = typename Family<N>::Real;
template <class N>
using WordOf = typename Family<N>::Word;
template <class N>
using IndexOf = typename Family<N>::Index;
template <class N>
using MaskOf = typename Family<N>::Mask;
template <class N>
inline constexpr bool isDouble = std::is_same_v<RealOf<N>, double>;
template <class N>
inline constexpr int lanesIn = sizeof(N) / sizeof(RealOf<N>);

template <std::floating_point N>
COMD_INLINE N mulAdd(N a, N b, N c) {
  return std::fma(a, b, c);
}
/// c − a·b, rounded once.
template <std::floating_point N>
COMD_INLINE N negMulAdd(N a, N b, N c) {
  return std::fma(-a, b, c);
}
template <std::floating_point N>
COMD_INLINE N magnitude(N a) {
  return std::fabs(a);
}
template <class T>
requires std::is_arithmetic_v<T> COMD_INLINE T lesser(T a, T b) { return b < a ? b : a; }
template <class T>
requires std::is_arithmetic_v<T> COMD_INLINE T greater(T a, T b) { return a < b ? b : a; }
template <std::floating_point N>
COMD_INLINE N zeroUnless(bool keep, N a) {
  return keep ? a : N(0);
}
template <std::floating_point N>
COMD_INLINE N either(bool takeFirst, N first, N second) {
  return takeFirst ? first : second;
}
/// Bit k is lane k.
COMD_INLINE unsigned laneBits(bool mask) { return mask ? 1 : 0; }
template <std::floating_point N>
COMD_INLINE WordOf<N> minusOneWhere(bool mask, N /*type*/) {
  return mask ? ~WordOf<N>(0) : 0;
}

template <std::floating_point N>
COMD_INLINE WordOf<N> bitsOf(N a) {
  return bitCast<WordOf<N>>(a);
}
COMD_INLINE float floatFromBits(std::uint32_t bits) { return bitCast<float>(bits); }
COMD_INLINE double doubleFromBits(std::uint64_t bits) { return bitCast<double>(bits); }
COMD_INLINE std::uint32_t highWord(double a) { return static_cast<std::uint32_t>(bitsOf(a) >> 32); }
COMD_INLINE double doubleFromHighWord(std::uint32_t word) {
  return bitCast<double>(std::uint64_t{word} << 32);
}

/// False for a NaN.
template <std::floating_point N>
COMD_INLINE bool isWithin(N a, N limit) {
  return magnitude(a) <= limit;
}

/// The low bits that `mask` keeps of a number's mantissa.
template <std::floating_point N>
COMD_INLINE std::int32_t lowBits(N a, std::int32_t mask) {
  return static_cast<std::int32_t>(bitsOf(a)) & mask;
}

/// The nearest integer, ties to even, in two's complement.
COMD_INLINE std::uint32_t nearestWord(float a) {
#ifdef __CUDA_ARCH__
  return __float2int_rn(a);
#else
  return static_cast<std::uint32_t>(std::lrint(a));
#endif
}

template <class N>
struct Split {
  IndexOf<N> whole;
  N fraction;
};

/// Exact, for 0 ≤ a < 2^31.
COMD_INLINE Split<double> split(double a) {
#ifdef __CUDA_ARCH__
  const double shifted = __dadd_rd(a, 0x1p52);  // much cheaper here than two conversions
  return {__double2loint(shifted), a - (shifted - 0x1p52)};
#else
  const auto whole = static_cast<std::int32_t>(a);
  return {whole, a - whole};
#endif
}

/// Exact, for 0 ≤ a < 2^23.
COMD_INLINE Split<float> split(float a) {
#ifdef __CUDA_ARCH__
  const float shifted = __fadd_rd(a, 0x1p23F);
  return {__float_as_int(shifted) - __float_as_int(0x1p23F), a - (shifted - 0x1p23F)};
#else
  const auto whole = static_cast<std::int32_t>(a);
  return {whole, a - static_cast<float>(whole)};
#endif
}

/// √x correctly rounded, for 2^-100 < x < 2^100. For 0 it is 0 or NaN, and the run fails on both.
COMD_INLINE float squareRoot(float x) {
#ifdef __CUDA_ARCH__
  // The steps that sqrtf takes in this range, without its branch for the rest.
  float inverse = 0;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
  const float root = x * inverse;
  return fmaf(fmaf(-root, root, x), 0.5F * inverse, root);
#else
  return std::sqrt(x);
#endif
}

COMD_INLINE double squareRoot(double x) { return std::sqrt(x); }

/// 1/x correctly rounded, for 2^-100 < x < 2^100. For 0 it is not finite.
template <std::floating_point N>
COMD_INLINE N reciprocal(N x) {
#ifdef __CUDA_ARCH__
  // A division would branch for the rest of the range. By Markstein's theorem, a Newton step from
  // within one last place rounds correctly, unless the mantissa is all ones: then 1/x is odd.
  if constexpr (isDouble<N>) {
    double y = 0;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const double error = fma(-x, y, 1.0);
    y = fma(y, fma(error, error, error), y);
    y = fma(y, fma(-x, y, 1.0), y);
    const bool allOnes = (__double2loint(x) & (__double2hiint(x) | 0xfff00000)) == ~0U;
    return __hiloint2double(__double2hiint(y), __double2loint(y) | (allOnes ? 1 : 0));
  }
#endif
  return N(1) / x;
}

template <class N>
struct Roots {
  N root, inverse;
};

/// √x and 1/√x of doubles to a few units in the last place, for 2^-100 < x < 2^100; √0 is 0.
/// Hardware estimates differ from chip to chip, and a square root with a division is slow on GPUs.
/// So this starts from the bits of x (Lomont's constant, good to 3.5%), takes two Newton steps in
/// float, and ends with one third-order step. Shifting the high word converts to float and back.
template <class N>
COMD_INLINE Roots<N> roots(N x) {
  using Float = typename Family<N>::Float;
  using Bits = WordOf<Float>;
  constexpr std::uint32_t lomont = 0x5f375a86U;
  constexpr std::uint32_t exponentBit = 1U << 23;
  constexpr std::uint32_t rebias = 1023 - 127;
  const Bits high = highWord(x);
  const Float half = floatFromBits((high << 3) - Bits((rebias + 1) * exponentBit));
  const auto newton = [&](Float y) { return y * negMulAdd(half * y, y, Float(1.5F)); };
  const Float seed = floatFromBits(Bits(lomont + rebias * (exponentBit / 2)) - (high << 2));
  const N estimate = doubleFromHighWord((bitsOf(newton(newton(seed))) >> 3) + Bits(rebias << 20));

  const N root = x * estimate;
  const N error = negMulAdd(root, estimate, N(1));
  const N correction = error * mulAdd(error, N(0.375), N(0.5));
  return {mulAdd(root, correction, root), mulAdd(estimate, correction, estimate)};
}

}  // namespace comd
