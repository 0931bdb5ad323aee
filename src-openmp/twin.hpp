// Two vectors, or two twins, that go through a formula side by side, so that the processor has one
// to work on while the other waits. The high words of two vectors of doubles also fill one vector
// of floats, so the float steps of `roots` serve both at once.
#pragma once

#include <array>

#include "pack.hpp"
#include "physics/pair.hpp"

namespace comd::openmp::COMD_SIMD {

template <class Half>
struct Twin {
  Half a, b;

  Twin() = default;
  COMD_INLINE Twin(Half a, Half b) : a(a), b(b) {}
  template <class Number>
  requires std::is_arithmetic_v<Number> COMD_INLINE explicit Twin(Number all) : a(all), b(all) {}

  COMD_INLINE friend Twin operator+(Twin x, Twin y) { return {x.a + y.a, x.b + y.b}; }
  COMD_INLINE friend Twin operator-(Twin x, Twin y) { return {x.a - y.a, x.b - y.b}; }
  COMD_INLINE friend Twin operator*(Twin x, Twin y) { return {x.a * y.a, x.b * y.b}; }
  COMD_INLINE friend Twin operator<<(Twin x, int bits) { return {x.a << bits, x.b << bits}; }
  COMD_INLINE friend Twin operator>>(Twin x, int bits) { return {x.a >> bits, x.b >> bits}; }
  COMD_INLINE friend Twin mulAdd(Twin x, Twin y, Twin z) {
    return {mulAdd(x.a, y.a, z.a), mulAdd(x.b, y.b, z.b)};
  }
  COMD_INLINE friend Twin negMulAdd(Twin x, Twin y, Twin z) {
    return {negMulAdd(x.a, y.a, z.a), negMulAdd(x.b, y.b, z.b)};
  }
  COMD_INLINE friend Twin lesser(Twin x, Twin y) { return {lesser(x.a, y.a), lesser(x.b, y.b)}; }
  COMD_INLINE friend Twin greater(Twin x, Twin y) { return {greater(x.a, y.a), greater(x.b, y.b)}; }
  COMD_INLINE friend Twin reciprocal(Twin x) { return {reciprocal(x.a), reciprocal(x.b)}; }
  COMD_INLINE friend Twin squareRoot(Twin x) { return {squareRoot(x.a), squareRoot(x.b)}; }
};

template <class N>
using Four = Twin<Twin<N>>;

}  // namespace comd::openmp::COMD_SIMD

template <class Half>
struct comd::Family<comd::openmp::COMD_SIMD::Twin<Half>> : Family<Half> {
  using Word = openmp::COMD_SIMD::Twin<WordOf<Half>>;
  using Index = openmp::COMD_SIMD::Twin<IndexOf<Half>>;
  using Float = openmp::COMD_SIMD::Twin<
      openmp::COMD_SIMD::Pack<float, HWY_MAX_BYTES / sizeof(float)>>;  // of a Four
};

namespace comd::openmp::COMD_SIMD {

template <class Half>
COMD_INLINE auto bitsOf(Twin<Half> x) {
  return Twin(bitsOf(x.a), bitsOf(x.b));
}
template <class Half>
COMD_INLINE auto floatFromBits(Twin<Half> x) {
  return Twin(floatFromBits(x.a), floatFromBits(x.b));
}
template <class Half>
COMD_INLINE Split<Twin<Half>> split(Twin<Half> x) {
  auto a = split(x.a);
  auto b = split(x.b);
  return {{a.whole, b.whole}, {a.fraction, b.fraction}};
}

/// Those of each twin's `b` go to the even lanes, and those of its `a` to the odd ones.
template <std::size_t Count>
COMD_INLINE auto highWord(Four<Pack<double, Count>> x) {
  const auto merged = [](Twin<Pack<double, Count>> twin) -> Pack<std::uint32_t, 2 * Count> {
    const hn::FixedTag<std::uint32_t, 2 * Count> tag;
    return hn::OddEven(hn::BitCast(tag, twin.a.v), hn::BitCast(tag, (bitsOf(twin.b) >> 32).v));
  };
  return Twin(merged(x.a), merged(x.b));
}

template <std::size_t Count>
COMD_INLINE Four<Pack<double, Count / 2>> doubleFromHighWord(
    Twin<Pack<std::uint32_t, Count>> words) {
  const auto parted = [](Pack<std::uint32_t, Count> merged) {
    using Wide = Pack<std::uint64_t, Count / 2>;
    Wide wide = hn::BitCast(typename Wide::Tag(), merged.v);
    return Twin((wide & Wide(~0ULL << 32)).template bitsAs<double>(),
                (wide << 32).template bitsAs<double>());
  };
  return {parted(words.a), parted(words.b)};
}

/// Calls `locate` for the r² of four vectors of pairs at once.
template <class N, class Locate>
COMD_INLINE std::array<Radial<N>, 4> locateFour(const Pair<N>* pairs, const Locate& locate) {
  auto [inverse, interval, fraction] =
      locate(Four<N>({pairs[0].squared, pairs[1].squared}, {pairs[2].squared, pairs[3].squared}));
  return {{{inverse.a.a, interval.a.a, fraction.a.a},
           {inverse.a.b, interval.a.b, fraction.a.b},
           {inverse.b.a, interval.b.a, fraction.b.a},
           {inverse.b.b, interval.b.b, fraction.b.b}}};
}

}  // namespace comd::openmp::COMD_SIMD
