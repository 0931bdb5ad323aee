// A Highway vector with the operations of physics/numbers.hpp, so that the pair formulas run on it
// as they stand.
#pragma once

#include <hwy/highway.h>

#include "physics/numbers.hpp"

namespace comd::openmp::COMD_SIMD {

namespace hn = hwy::HWY_NAMESPACE;

template <class T, std::size_t Count>
struct PackMask {
  hn::Mask<hn::FixedTag<T, Count>> bits;

  COMD_INLINE friend PackMask operator&&(PackMask a, PackMask b) {
    return {hn::And(a.bits, b.bits)};
  }
  COMD_INLINE friend PackMask operator||(PackMask a, PackMask b) {
    return {hn::Or(a.bits, b.bits)};
  }
  COMD_INLINE friend PackMask operator!(PackMask a) { return {hn::Not(a.bits)}; }
};

template <class T, std::size_t Count>
struct Pack {
  using Tag = hn::FixedTag<T, Count>;
  using Vector = hn::Vec<Tag>;
  template <class Other>
  using As = Pack<Other, Count>;

  Vector v;

  Pack() = default;
  COMD_INLINE Pack(Vector vector) : v(vector) {}  // NOLINT(google-explicit-constructor)
  template <class Number>
  requires std::is_arithmetic_v<Number> COMD_INLINE explicit Pack(Number all)
      : v(hn::Set(Tag(), static_cast<T>(all))) {}

  template <class Other>
  COMD_INLINE As<Other> bitsAs() const {
    return hn::BitCast(typename As<Other>::Tag(), v);
  }

  COMD_INLINE friend Pack operator+(Pack a, Pack b) { return a.v + b.v; }
  COMD_INLINE friend Pack operator-(Pack a, Pack b) { return a.v - b.v; }
  COMD_INLINE friend Pack operator*(Pack a, Pack b) { return a.v * b.v; }
  COMD_INLINE friend Pack operator&(Pack a, Pack b) { return hn::And(a.v, b.v); }
  COMD_INLINE friend Pack operator<<(Pack a, int bits) { return hn::ShiftLeftSame(a.v, bits); }
  COMD_INLINE friend Pack operator>>(Pack a, int bits) { return hn::ShiftRightSame(a.v, bits); }
  COMD_INLINE friend PackMask<T, Count> operator<=(Pack a, Pack b) { return {hn::Le(a.v, b.v)}; }
  COMD_INLINE friend PackMask<T, Count> operator<(Pack a, Pack b) { return {hn::Lt(a.v, b.v)}; }
  COMD_INLINE friend PackMask<T, Count> operator==(Pack a, Pack b) { return {hn::Eq(a.v, b.v)}; }

  COMD_INLINE friend Pack mulAdd(Pack a, Pack b, Pack c) { return hn::MulAdd(a.v, b.v, c.v); }
  COMD_INLINE friend Pack negMulAdd(Pack a, Pack b, Pack c) { return hn::NegMulAdd(a.v, b.v, c.v); }
  COMD_INLINE friend Pack reciprocal(Pack a) { return Pack(1).v / a.v; }
  COMD_INLINE friend Pack squareRoot(Pack a) { return hn::Sqrt(a.v); }
  COMD_INLINE friend Pack magnitude(Pack a) { return hn::Abs(a.v); }
  COMD_INLINE friend Pack lesser(Pack a, Pack b) { return hn::Min(a.v, b.v); }
  COMD_INLINE friend Pack greater(Pack a, Pack b) { return hn::Max(a.v, b.v); }
  COMD_INLINE friend Pack zeroUnless(PackMask<T, Count> keep, Pack a) {
    return hn::IfThenElseZero(keep.bits, a.v);
  }
  COMD_INLINE friend Pack either(PackMask<T, Count> takeFirst, Pack first, Pack second) {
    return hn::IfThenElse(takeFirst.bits, first.v, second.v);
  }
};

static_assert(HWY_NATIVE_FMA, "mulAdd must round once");

template <class T, std::size_t Count>
COMD_INLINE Pack<WordOf<T>, Count> bitsOf(Pack<T, Count> a) {
  return a.template bitsAs<WordOf<T>>();
}
template <std::size_t Count>
COMD_INLINE Pack<float, Count> floatFromBits(Pack<std::uint32_t, Count> bits) {
  return bits.template bitsAs<float>();
}
template <std::size_t Count>
COMD_INLINE Pack<double, Count> doubleFromBits(Pack<std::uint64_t, Count> bits) {
  return bits.template bitsAs<double>();
}
template <class T, std::size_t Count>
COMD_INLINE Pack<WordOf<T>, Count> minusOneWhere(PackMask<T, Count> mask, Pack<T, Count> /*type*/) {
  return bitsOf(Pack<T, Count>(hn::VecFromMask(hn::FixedTag<T, Count>(), mask.bits)));
}

template <std::size_t Count>
COMD_INLINE Pack<float, Count> signedValue(Pack<std::uint32_t, Count> word) {
  return hn::ConvertTo(hn::FixedTag<float, Count>(), word.template bitsAs<std::int32_t>().v);
}

// Highway's own conversions to integers also saturate, which on x86 costs more than converting.

template <std::size_t Count>
COMD_INLINE Pack<std::uint32_t, Count> nearestWord(Pack<float, Count> a) {
  using Words = typename Pack<std::uint32_t, Count>::Vector;
#if HWY_TARGET <= HWY_AVX3
  return Words{_mm512_cvtps_epi32(a.v.raw)};
#elif HWY_TARGET == HWY_AVX2
  return Words{_mm256_cvtps_epi32(a.v.raw)};
#else
  return hn::BitCast(hn::DFromV<Words>(), hn::NearestInt(a.v));
#endif
}

template <std::size_t Count>
COMD_INLINE Split<Pack<float, Count>> split(Pack<float, Count> a) {
  const Pack<float, Count> whole = hn::Floor(a.v);
  return {nearestWord(whole).template bitsAs<std::int32_t>(), a - whole};
}

template <std::size_t Count>
COMD_INLINE Split<Pack<double, Count>> split(Pack<double, Count> a) {
  using Wholes = typename Pack<std::int32_t, Count>::Vector;
#if HWY_TARGET <= HWY_AVX3
  const Wholes whole{_mm512_cvttpd_epi32(a.v.raw)};
#elif HWY_TARGET == HWY_AVX2
  const Wholes whole{_mm256_cvttpd_epi32(a.v.raw)};
#else
  const Wholes whole = hn::DemoteTo(hn::DFromV<Wholes>(), a.v);
#endif
  return {whole, a.v - hn::Floor(a.v)};
}

template <class T, std::size_t Count>
COMD_INLINE Pack<std::int32_t, Count> lowBits(Pack<T, Count> a, std::int32_t mask) {
  Pack<std::uint32_t, Count> low;
  if constexpr (isDouble<T>) {
    low = hn::TruncateTo(hn::FixedTag<std::uint32_t, Count>(), bitsOf(a).v);
  } else {
    low = bitsOf(a);
  }
  return low.template bitsAs<std::int32_t>() & Pack<std::int32_t, Count>(mask);
}

}  // namespace comd::openmp::COMD_SIMD

template <class T, std::size_t Count>
struct comd::Family<comd::openmp::COMD_SIMD::Pack<T, Count>> {
  using Real = T;
  using Word = openmp::COMD_SIMD::Pack<WordOf<T>, Count>;
  using Index = openmp::COMD_SIMD::Pack<std::int32_t, Count>;
  using Float = openmp::COMD_SIMD::Pack<float, Count * sizeof(T) / sizeof(float)>;
  using Mask = openmp::COMD_SIMD::PackMask<T, Count>;
};
