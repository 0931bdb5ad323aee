// exp, log, sin and cos with the same bits on every processor. The last bit of the C library's
// differs from CUDA's, so these are built from operations that have one IEEE result.
#pragma once

#include "physics/numbers.hpp"

namespace comd {

/// ln x for normal x > 0.
COMD_INLINE double logarithm(double x) {
  int exponent = static_cast<int>(bitsOf(x) >> 52) - 1023;
  auto mantissa = bitCast<double>((bitsOf(x) & ((1ULL << 52) - 1)) | bitsOf(1.0));
  if (mantissa > 1.4142135623730951) {
    mantissa *= 0.5;
    exponent += 1;
  }
  const double z = (mantissa - 1) / (mantissa + 1);  // ln m = 2·artanh z, with |z| < 0.172
  double series = 0;
  for (int power = 23; power > 1; power -= 2) series = (series + 1.0 / power) * (z * z);
  return 2 * (z + z * series) + exponent * 0.6931471805599453;
}

/// e^x, good to 2 + 1.4·|x| units in the last place: ln 2 is rounded, and so is its multiple.
COMD_INLINE double exponential(double x) {
  if (!isWithin(x, 800.0)) return x < 0 ? 0 : x * HUGE_VAL;
  const double twos = std::rint(x / 0.6931471805599453);
  const double rest = x - twos * 0.6931471805599453;
  double series = 1;
  for (int power = 14; power > 0; --power) series = 1 + series * rest / power;
  return std::ldexp(series, static_cast<int>(twos));
}

/// e^x for inner loops: without a division or a branch, and for vectors too. It is good to four
/// units in the last place, and stays level where it would leave the normal numbers. Released
/// checksums rest on the last bits of the other one.
template <class N>
COMD_INLINE N quickExponential(N x) {
  constexpr int mantissa = isDouble<N> ? 52 : 23, degree = isDouble<N> ? 12 : 6;
  const N limit(isDouble<N> ? 700 : 80), rounder(isDouble<N> ? 0x1.8p52 : 0x1.8p23);
  x = greater(lesser(x, limit), N(0) - limit);
  const N shifted = mulAdd(x, N(1.4426950408889634), rounder);  // its low bits count the twos
  const N twos = shifted - rounder;
  const N rest =
      negMulAdd(twos, N(1.4286068203094173e-6), negMulAdd(twos, N(0.693145751953125), x));
  double coefficient = 1;
  COMD_UNROLL
  for (int power = 2; power <= degree; ++power) coefficient /= power;
  N series(coefficient);
  COMD_UNROLL
  for (int power = degree; power > 0; --power) {
    coefficient *= power;
    series = mulAdd(series, rest, N(power > 2 ? coefficient : 1));
  }
  const WordOf<N> bits = bitsOf(series) + (bitsOf(shifted) << mantissa);
  if constexpr (isDouble<N>) {
    return doubleFromBits(bits);
  } else {
    return floatFromBits(bits);
  }
}

/// sin(x + quarterTurns·π/2) for |x| < 10^12, and NaN beyond.
COMD_INLINE double shiftedSine(double x, int quarterTurns) {
  if (!isWithin(x, 1e12)) return NAN;
  const double turns = std::rint(x * 0.6366197723675814);
  // π/2 in two parts, as Cody and Waite take it. That leaves |rest| < 0.79.
  const double rest =
      negMulAdd(turns, 6.123233995736766e-17, negMulAdd(turns, 1.5707963267948966, x));
  const auto quadrant = static_cast<int>((static_cast<std::int64_t>(turns) + quarterTurns) & 3);
  const bool isCosine = quadrant % 2 == 1;
  double series = 1;
  for (int power = isCosine ? 18 : 19; power > 1; power -= 2)
    series = 1 - series * (rest * rest) / (power * (power - 1));
  const double value = isCosine ? series : rest * series;
  return quadrant < 2 ? value : -value;
}

COMD_INLINE double sine(double x) { return shiftedSine(x, 0); }
COMD_INLINE double cosine(double x) { return shiftedSine(x, 1); }

}  // namespace comd
