// Two vectors of doubles that go through a formula side by side. Their high words together fill one
// vector of floats, so the float steps of `roots` serve both at once.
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
  COMD_INLINE explicit Twin(double all) : a(all), b(all) {}

  COMD_INLINE friend Twin operator*(Twin x, Twin y) { return {x.a * y.a, x.b * y.b}; }
  COMD_INLINE friend Twin mulAdd(Twin x, Twin y, Twin z) {
    return {mulAdd(x.a, y.a, z.a), mulAdd(x.b, y.b, z.b)};
  }
  COMD_INLINE friend Twin negMulAdd(Twin x, Twin y, Twin z) {
    return {negMulAdd(x.a, y.a, z.a), negMulAdd(x.b, y.b, z.b)};
  }
  COMD_INLINE friend Twin lesser(Twin x, Twin y) { return {lesser(x.a, y.a), lesser(x.b, y.b)}; }
  COMD_INLINE friend Twin reciprocal(Twin x) { return {reciprocal(x.a), reciprocal(x.b)}; }
};

}  // namespace comd::openmp::COMD_SIMD

template <class Half>
struct comd::Family<comd::openmp::COMD_SIMD::Twin<Half>> : Family<Half> {
  using Index = openmp::COMD_SIMD::Twin<IndexOf<Half>>;
};

namespace comd::openmp::COMD_SIMD {

/// Those of `b` in the even lanes, and those of `a` in the odd ones.
template <std::size_t Count>
COMD_INLINE Pack<std::uint32_t, 2 * Count> highWord(Twin<Pack<double, Count>> x) {
  const hn::FixedTag<std::uint32_t, 2 * Count> tag;
  return hn::OddEven(hn::BitCast(tag, x.a.v), hn::BitCast(tag, (bitsOf(x.b) >> 32).v));
}

template <std::size_t Count>
COMD_INLINE Twin<Pack<double, Count / 2>> doubleFromHighWord(Pack<std::uint32_t, Count> words) {
  using Wide = Pack<std::uint64_t, Count / 2>;
  const Wide wide = hn::BitCast(typename Wide::Tag(), words.v);
  return {(wide & Wide(~0ULL << 32)).template bitsAs<double>(),
          (wide << 32).template bitsAs<double>()};
}

template <std::size_t Count>
COMD_INLINE Split<Twin<Pack<double, Count>>> split(Twin<Pack<double, Count>> x) {
  const hn::FixedTag<std::int32_t, Count> tag;
  return {{hn::DemoteTo(tag, x.a.v), hn::DemoteTo(tag, x.b.v)},
          {x.a.v - hn::Floor(x.a.v), x.b.v - hn::Floor(x.b.v)}};
}

/// Calls `locate` for two vectors, as one where that is faster.
template <class N, class Locate>
COMD_INLINE auto locateTwo(N first, N second, const Locate& locate) {
  if constexpr (isDouble<N>) {
    auto twin = locate(Twin<N>(first, second));
    return std::array<Radial<N>, 2>{{{twin.inverse.a, twin.interval.a, twin.fraction.a},
                                     {twin.inverse.b, twin.interval.b, twin.fraction.b}}};
  } else {
    return std::array{locate(first), locate(second)};
  }
}

}  // namespace comd::openmp::COMD_SIMD
