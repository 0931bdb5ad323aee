// The embedded-atom method:
//
//   E = Σ_i F_i(ρ_i) + ½ Σ_ij φ_ij(r_ij),   ρ_i = Σ_j ρ_ji(r_ij),
//
// where ρ_ji is the density that j gives to i. Moving i changes its own density and that of each
// neighbour, so a pair's force is
//
//   dE/dr = φ'_ij + F'_i·ρ'_ji + F'_j·ρ'_ij.
//
// F'_j needs all of j's neighbours, some of which another rank owns. A step therefore makes two
// passes over the pairs, with a halo exchange of F' between them.
#pragma once

#include <array>
#include <cstdint>

#include "physics/eam_interpolation.hpp"

namespace comd {

/// F(ρ) for every species, always in double. Each convention writes its own rule into the rows.
struct Embedding {
  struct alignas(16) Row {
    std::array<double, 4> value, derivative;  // cubics in the fraction of the interval
  };
  struct Result {
    double energy, derivative;
  };

  const Row* rows = nullptr;
  int intervals = 0;  // rows for each species
  double inverseStep = 0;
  double lowest = 0, highest = 0;  // beyond these densities F goes on in a straight line
  double highestPoint = 0;         // and beyond this point of the table its derivative is constant
  double tableEnd = 0;             // the file's last density

  COMD_INLINE Result operator()(int species, double density) const {
    const Place at = locate(species, density);
    const double derivative = cubic(at.row->derivative, at.fraction);
    return {cubic(at.row->value, at.fraction) + derivative * at.beyond, derivative};
  }

  /// With CoMD's interpolation F' is not the derivative of F. This is F less the integral of F', up
  /// to a constant: the energy that the forces know nothing of. The sum over the intervals below
  /// telescopes, and leaves minus half the bend of this one.
  double energyOutsideForces(int species, double density) const {
    const Place at = locate(species, density);
    const double bend = at.row->value[2];
    const double bendOfIntegral = at.row->derivative[1] / (2 * inverseStep);
    return at.fraction * at.fraction * (bend - bendOfIntegral) - bend / 2;
  }

 private:
  struct Place {
    const Row* row;
    double fraction;  // of its interval
    double beyond;    // the density past either end
  };
  COMD_INLINE Place locate(int species, double density) const {
    const double clamped = lesser(greater(density, lowest), highest);
    const double point = lesser(clamped * inverseStep, highestPoint);
    const int interval = lesser(static_cast<int>(greater(point, 0.0)), intervals - 1);
    return {&rows[species * intervals + interval], point - interval, density - clamped};
  }
};

/// Numbers the pairs of species in either order: (0, 0), (1, 0), (1, 1), (2, 0) and so on.
template <class Index>
COMD_INLINE Index pairIndex(Index a, Index b) {
  const Index high = greater(a, b);
  return ((high * high + high) >> 1) + lesser(a, b);
}

inline constexpr std::array eamPasses{DeclaredPass{PassKind::density, Column::position},
                                      DeclaredPass{PassKind::force, Column::embeddingDerivative}};

template <class Interpolation, bool Alloy>
struct Eam {
  using Real = typename Interpolation::Real;
  static constexpr std::array passes = eamPasses;
  static constexpr bool alloy = Alloy;
  static constexpr bool sideBySide = !Alloy && requires { &Interpolation::sideBySide; };

  Interpolation tables;
  Embedding embedding;
  double densityRange = 0;  // for the exact sum
  Real cutoffSquared = 0;
  int speciesCount = 1;
  std::int32_t speciesMask = 0;
  int takerStride = 0;  // in sections of ρ

  COMD_INLINE auto forceTable() const {
    if constexpr (sideBySide) {
      return tables.sideBySide;
    } else {
      return tables.derivatives;
    }
  }

  COMD_INLINE Real tag(double derivative, const std::uint8_t* species) const {
    const auto tag = static_cast<Real>(derivative);
    if constexpr (Alloy)
      return bitCast<Real>((bitsOf(tag) & ~WordOf<Real>(speciesMask)) | *species);
    return tag;
  }

  template <class N>
  COMD_INLINE Radial<N> locate(N squared) const {
    return tables.locate(squared);
  }

  /// What the atom tagged `giver` adds to the density of `taker`.
  template <class N, class Reader>
  COMD_INLINE N density(const Radial<N>& r, N giver, N taker, Reader& reader) const {
    return tables.density(readDensity(r, giver, taker, reader), r);
  }

  template <class N, class Reader>
  COMD_INLINE N energy(const Radial<N>& r, const Pair<N>& pair, Reader& reader) const {
    return tables.energy(readPair(r, pair, reader), r);
  }

  template <class N, class Reader>
  COMD_INLINE N force(const Radial<N>& r, const Pair<N>& pair, Reader& reader) const {
    auto window = readDensity(r, pair.otherTag, pair.myTag, reader);
    N taken, pairDerivative;
    if constexpr (sideBySide) {
      taken = tables.densityDerivative(tables.sideBySide.part(window, Holds::density), r);
      pairDerivative =
          tables.pairDerivative(tables.sideBySide.part(window, Holds::pairFunction), r);
    } else {
      taken = tables.densityDerivative(window, r);
      pairDerivative = tables.pairDerivative(readPair(r, pair, reader), r);
    }
    if constexpr (Alloy) {
      N given = tables.densityDerivative(readDensity(r, pair.myTag, pair.otherTag, reader), r);
      // Both products are rounded before they meet, or the two sides would disagree.
      return tables.forceOverR(pair.myTag * taken + pair.otherTag * given + pairDerivative, r);
    } else {
      return tables.forceOverR(mulAdd(pair.myTag + pair.otherTag, taken, pairDerivative), r);
    }
  }

 private:
  template <class N, class Reader>
  COMD_INLINE auto readDensity(const Radial<N>& r, N giver, N taker, Reader& reader) const {
    if constexpr (Alloy) {
      return reader(
          lowBits(taker, speciesMask) * IndexOf<N>(takerStride) + lowBits(giver, speciesMask),
          r.interval, Holds::density);
    } else {
      return reader(0, r.interval, Holds::density);
    }
  }

  template <class N, class Reader>
  COMD_INLINE auto readPair(const Radial<N>& r, const Pair<N>& pair, Reader& reader) const {
    if constexpr (Alloy) {
      return reader(
          pairIndex(lowBits(pair.myTag, speciesMask), lowBits(pair.otherTag, speciesMask)) +
              IndexOf<N>(tables.values.densities),
          r.interval, Holds::pairFunction);
    } else {
      return reader(1, r.interval, Holds::pairFunction);
    }
  }
};

}  // namespace comd
