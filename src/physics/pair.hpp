// What a potential's evaluator is given, and what it must offer.
//
// An evaluator is a small copyable struct, templated on its Real type, whose formulas are
// templates over the number type N: a double, a float or a SIMD pack of either. It has
//
//   Real cutoffSquared               a pair counts when r² ≤ this
//   passes                           its DeclaredPasses, the last of which is the force pass
//   forceTable()                     the table that `force` reads through its reader
//   Radial<N> locate(r²)             the part of the work that needs r² alone
//   N force(radial, pair, reader)    (dE/dr)/r, the same from both sides of the pair
//   N energy(radial, pair, reader)   φ(r)
//
// A pair potential in closed form also has a static `cutoff`, `key` (for --pair), `name` and
// `element()`, and is listed in potential.hpp.
#pragma once

#include <cstdint>

#include "physics/box.hpp"
#include "physics/columns.hpp"
#include "physics/numbers.hpp"
#include "support/vec3.hpp"

namespace comd {

/// passes.hpp has them.
enum class PassKind { density, force, stress };

/// A pass over the pairs that a potential takes at every step.
struct DeclaredPass {
  PassKind kind;
  Column ghostsNeed;  // it travels to them just before
};

/// A pair potential has only one.
inline constexpr std::array onlyForcePass{DeclaredPass{PassKind::force, Column::position}};

/// Whether an earlier pass leaves the force pass a tag and a count of pairs.
template <class Potential>
inline constexpr bool hasEarlierPass = Potential::passes.size() > 1;

template <class N>
struct Radial {
  N inverse;  // 1/r, or whichever power of it suits the potential
  IndexOf<N> interval;
  N fraction;  // how far into the interval
};

template <class N>
struct Pair {
  Triple<N> separation;  // from this atom to the other, in units of lengthUnit<N>
  N squared;             // r² in Å²
  N myTag, otherTag;     // see Site
};

/// Mixed precision takes separations from coarse coordinates, and leaves them in coarse steps.
template <class N>
inline constexpr RealOf<N> lengthUnit = isDouble<N> ? 1 : coarseStep;

template <class N>
COMD_INLINE N squaredLength(const Triple<N>& d) {
  const N sum = mulAdd(d.z, d.z, mulAdd(d.y, d.y, d.x * d.x));
  if constexpr (isDouble<N>) {
    return sum;
  } else {
    return sum * N(lengthUnit<N> * lengthUnit<N>);
  }
}

/// An atom as a pass sees it: four words. In float the coordinates are the bits of coarse
/// coordinates. The tag holds what the pass needs besides: F'(ρ), with the species in its lowest
/// bits.
template <class Real>
struct alignas(4 * sizeof(Real)) Site {
  Real x, y, z, tag;

  COMD_INLINE static Site at(const Vec3& position, Real tag) {
    return {coordinate(position.x), coordinate(position.y), coordinate(position.z), tag};
  }

 private:
  COMD_INLINE static Real coordinate(double x) {
    if constexpr (isDouble<Real>) {
      return x;
    } else {
      return floatFromBits(coarseCoordinate(x));
    }
  }
};

COMD_INLINE float signedValue(std::uint32_t word) {
  return static_cast<float>(static_cast<std::int32_t>(word));
}

/// The difference of two site coordinates.
template <class N>
COMD_INLINE N coordinateStep(N from, N to) {
  if constexpr (isDouble<N>) {
    return to - from;
  } else {
    return signedValue(bitsOf(to) - bitsOf(from));
  }
}

/// `mine` and `other` have x, y, z and tag, as numbers or as packs.
template <class Sites>
COMD_INLINE auto makePair(const Sites& mine, const Sites& other) {
  using N = decltype(Sites::x);
  Triple<N> separation{coordinateStep(mine.x, other.x), coordinateStep(mine.y, other.y),
                       coordinateStep(mine.z, other.z)};
  return Pair<N>{separation, squaredLength(separation), mine.tag, other.tag};
}

}  // namespace comd
