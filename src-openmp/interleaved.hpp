// Two vectors, or two pairs of them, that go through a formula side by side, so that the processor
// has one to work on while the other waits. The high words of two vectors of doubles also fill one
// vector of floats, so the float steps of `roots` serve both at once.
#pragma once

#include <array>

#include "pack.hpp"
#include "physics/pair.hpp"

namespace comd::openmp::COMD_SIMD {

template <class Half>
struct Interleaved {
  Half a, b;

  Interleaved() = default;
  COMD_INLINE Interleaved(Half a, Half b) : a(a), b(b) {}
  template <class Number>
  requires std::is_arithmetic_v<Number> COMD_INLINE explicit Interleaved(Number all)
      : a(all), b(all) {}

  COMD_INLINE friend Interleaved operator+(Interleaved x, Interleaved y) {
    return {x.a + y.a, x.b + y.b};
  }
  COMD_INLINE friend Interleaved operator-(Interleaved x, Interleaved y) {
    return {x.a - y.a, x.b - y.b};
  }
  COMD_INLINE friend Interleaved operator*(Interleaved x, Interleaved y) {
    return {x.a * y.a, x.b * y.b};
  }
  COMD_INLINE friend Interleaved operator<<(Interleaved x, int bits) {
    return {x.a << bits, x.b << bits};
  }
  COMD_INLINE friend Interleaved operator>>(Interleaved x, int bits) {
    return {x.a >> bits, x.b >> bits};
  }
  COMD_INLINE friend Interleaved mulAdd(Interleaved x, Interleaved y, Interleaved z) {
    return {mulAdd(x.a, y.a, z.a), mulAdd(x.b, y.b, z.b)};
  }
  COMD_INLINE friend Interleaved negMulAdd(Interleaved x, Interleaved y, Interleaved z) {
    return {negMulAdd(x.a, y.a, z.a), negMulAdd(x.b, y.b, z.b)};
  }
  COMD_INLINE friend Interleaved lesser(Interleaved x, Interleaved y) {
    return {lesser(x.a, y.a), lesser(x.b, y.b)};
  }
  COMD_INLINE friend Interleaved greater(Interleaved x, Interleaved y) {
    return {greater(x.a, y.a), greater(x.b, y.b)};
  }
  COMD_INLINE friend Interleaved reciprocal(Interleaved x) {
    return {reciprocal(x.a), reciprocal(x.b)};
  }
  COMD_INLINE friend Interleaved squareRoot(Interleaved x) {
    return {squareRoot(x.a), squareRoot(x.b)};
  }
};

template <class N>
using Four = Interleaved<Interleaved<N>>;

}  // namespace comd::openmp::COMD_SIMD

template <class Half>
struct comd::Family<comd::openmp::COMD_SIMD::Interleaved<Half>> : Family<Half> {
  using Word = openmp::COMD_SIMD::Interleaved<WordOf<Half>>;
  using Index = openmp::COMD_SIMD::Interleaved<IndexOf<Half>>;
  using Float = openmp::COMD_SIMD::Interleaved<
      openmp::COMD_SIMD::Pack<float, HWY_MAX_BYTES / sizeof(float)>>;  // of a Four
};

namespace comd::openmp::COMD_SIMD {

template <class Half>
COMD_INLINE auto bitsOf(Interleaved<Half> x) {
  return Interleaved(bitsOf(x.a), bitsOf(x.b));
}
template <class Half>
COMD_INLINE auto floatFromBits(Interleaved<Half> x) {
  return Interleaved(floatFromBits(x.a), floatFromBits(x.b));
}
template <class Half>
COMD_INLINE Split<Interleaved<Half>> split(Interleaved<Half> x) {
  auto a = split(x.a);
  auto b = split(x.b);
  return {{a.whole, b.whole}, {a.fraction, b.fraction}};
}

/// Those of each half's `b` go to the even lanes, and those of its `a` to the odd ones.
template <std::size_t Count>
COMD_INLINE auto highWord(Four<Pack<double, Count>> x) {
  const auto merged = [](Interleaved<Pack<double, Count>> two) -> Pack<std::uint32_t, 2 * Count> {
    const hn::FixedTag<std::uint32_t, 2 * Count> tag;
    return hn::OddEven(hn::BitCast(tag, two.a.v), hn::BitCast(tag, (bitsOf(two.b) >> 32).v));
  };
  return Interleaved(merged(x.a), merged(x.b));
}

template <std::size_t Count>
COMD_INLINE Four<Pack<double, Count / 2>> doubleFromHighWord(
    Interleaved<Pack<std::uint32_t, Count>> words) {
  const auto parted = [](Pack<std::uint32_t, Count> merged) {
    using Wide = Pack<std::uint64_t, Count / 2>;
    Wide wide = hn::BitCast(typename Wide::Tag(), merged.v);
    return Interleaved((wide & Wide(~0ULL << 32)).template bitsAs<double>(),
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
