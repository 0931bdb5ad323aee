// Three ways to get the EAM functions of r from tables: CoMD's, LAMMPS's, and a faster one for
// mixed precision. Each offers the same members to `Eam`.
//
// With n species, `values` holds each function once. First come n² sections of ρ, at
// [taker·n + giver], or only the first n if ρ does not depend on the taker. ADP's u and w of each
// pairing follow, and count as densities. Then come the n(n+1)/2 pair functions. `derivatives` has
// the same sections. The force of an alloy reads that table, and that of one species the same
// numbers side by side.
#pragma once

#include <array>

#include "physics/pair.hpp"
#include "physics/tables.hpp"

namespace comd {

/// Parabolas through three points for values. The derivatives are not their derivatives, but
/// straight lines between centred differences.
struct ComdInterpolation {
  using Real = double;

  Table<Real, 1, 3, 1> values;  // ρ and φ, from point −1 on
  Table<Real, 1, 2, 1> derivatives;
  SideBySide<decltype(derivatives)> sideBySide;
  Real inverseStep = 0;

  template <class N>
  COMD_INLINE Radial<N> locate(N squared) const {
    return place(roots(squared));
  }
  /// The roots take long, so a kernel may find them in a loop of their own, and then call this.
  template <class N>
  COMD_INLINE Radial<N> place(Roots<N> r) const {
    Split<N> point = split(r.root * N(inverseStep));
    return {r.inverse, point.whole, point.fraction};
  }

  template <class N>
  COMD_INLINE N density(const std::array<N, 3>& v, const Radial<N>& r) const {
    const N bend = negMulAdd(N(2), v[1], v[2] + v[0]);
    return mulAdd(r.fraction * N(0.5), mulAdd(r.fraction, bend, v[2] - v[0]), v[1]);
  }
  template <class N>
  COMD_INLINE N energy(const std::array<N, 3>& v, const Radial<N>& r) const {
    return density(v, r);
  }

  template <class N>
  COMD_INLINE N densityDerivative(const std::array<N, 2>& ends, const Radial<N>& r) const {
    return mulAdd(r.fraction, ends[1] - ends[0], ends[0]);
  }
  template <class N>
  COMD_INLINE N pairDerivative(const std::array<N, 2>& ends, const Radial<N>& r) const {
    return densityDerivative(ends, r);
  }
  /// (dE/dr)/r, from a sum of the derivatives above.
  template <class N>
  COMD_INLINE N forceOverR(N derivative, const Radial<N>& r) const {
    return derivative * r.inverse;
  }
};

/// Hermite cubics of ρ and r·φ, and their true derivatives.
struct LammpsInterpolation {
  using Real = double;

  HermiteTable values;
  HermiteTable derivatives = values;
  Real inverseStep = 0;
  Real lastPoint = 0;

  template <class N>
  COMD_INLINE Radial<N> locate(N squared) const {
    return place(roots(squared));
  }
  template <class N>
  COMD_INLINE Radial<N> place(Roots<N> r) const {
    Split<N> point = split(lesser(r.root * N(inverseStep), N(lastPoint)));
    return {r.inverse, point.whole, point.fraction};
  }

  template <class N>
  COMD_INLINE N density(const std::array<N, 4>& c, const Radial<N>& r) const {
    return cubic(c, r.fraction);
  }
  template <class N>
  COMD_INLINE N energy(const std::array<N, 4>& c, const Radial<N>& r) const {
    return cubic(c, r.fraction) * r.inverse;
  }

  template <class N>
  COMD_INLINE N densityDerivative(const std::array<N, 4>& c, const Radial<N>& r) const {
    return cubicSlope(c, r.fraction) * N(inverseStep);
  }
  template <class N>
  COMD_INLINE N pairDerivative(const std::array<N, 4>& c, const Radial<N>& r) const {
    return (densityDerivative(c, r) - energy(c, r)) * r.inverse;  // φ' = ((r·φ)' − φ)/r
  }
  template <class N>
  COMD_INLINE N forceOverR(N derivative, const Radial<N>& r) const {
    return derivative * r.inverse;
  }
};

/// Either of the above, resampled so that one 16-byte load serves a pair: cubics for values, and
/// straight lines for derivatives that are already divided by r.
struct MixedInterpolation {
  using Real = float;

  Table<Real, 4, 1, 1> values;
  Table<Real, 2, 1, 1> derivatives;
  SideBySide<decltype(derivatives)> sideBySide;
  Real inverseStep = 0;

  template <class N>
  COMD_INLINE Radial<N> locate(N squared) const {
    Split<N> point = split(squareRoot(squared) * N(inverseStep));
    return {{}, point.whole, point.fraction};
  }

  template <class N>
  COMD_INLINE N density(const std::array<N, 4>& c, const Radial<N>& r) const {
    return cubic(c, r.fraction);
  }
  template <class N>
  COMD_INLINE N energy(const std::array<N, 4>& c, const Radial<N>& r) const {
    return cubic(c, r.fraction);
  }

  template <class N>
  COMD_INLINE N densityDerivative(const std::array<N, 2>& line, const Radial<N>& r) const {
    return mulAdd(r.fraction, line[1], line[0]);
  }
  template <class N>
  COMD_INLINE N pairDerivative(const std::array<N, 2>& line, const Radial<N>& r) const {
    return densityDerivative(line, r);
  }
  template <class N>
  COMD_INLINE N forceOverR(N derivative, const Radial<N>& /*r*/) const {
    return derivative;
  }
};

}  // namespace comd
