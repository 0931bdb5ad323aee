// The embedded-atom method:
//
//   E = Σ_i F_i(ρ_i) + ½ Σ_ij φ_ij(r_ij),   ρ_i = Σ_j ρ_ji(r_ij),
//
// where ρ_ji is the density that j gives to i. Moving i changes its own density and that of each
// neighbour, so a pair pulls with
//
//   dE/dr = φ'_ij + F'_i·ρ'_ji + F'_j·ρ'_ij.
//
// F'_j needs all of j's neighbours, some of which another rank owns. A step therefore makes two
// passes over the pairs, with a halo exchange of F' between them.
#pragma once

#include <array>
#include <cstdint>

#include "physics/choices.hpp"
#include "physics/pair.hpp"
#include "physics/tables.hpp"

namespace comd {

/// F(ρ) for every species, always in double. Each convention writes its own rule into the rows.
struct Embedding {
  struct alignas(16) Row {
    std::array<double, 4> value, slope;  // cubics in the fraction of the interval
  };
  struct Result {
    double energy, slope;
  };

  const Row* rows = nullptr;
  int intervals = 0;  // rows for each species
  double inverseStep = 0;
  double lowest = 0, highest = 0;  // beyond these densities F goes on in a straight line
  double highestPoint = 0;         // and beyond this point of the table its slope is constant
  double tableEnd = 0;             // the file's last density

  COMD_INLINE Result operator()(int species, double density) const {
    const double clamped = lesser(greater(density, lowest), highest);
    const double point = lesser(clamped * inverseStep, highestPoint);
    const int interval = lesser(static_cast<int>(greater(point, 0.0)), intervals - 1);
    const Row& row = rows[species * intervals + interval];
    const double slope = cubic(row.slope, point - interval);
    return {cubic(row.value, point - interval) + slope * (density - clamped), slope};
  }
};

/// With n species, `values` has n² sections of ρ, [giver·n + taker], and then n² of the pair
/// function: φ in CoMD's convention, r·φ in LAMMPS's. CoMD's slopes are not the derivatives of its
/// values; they have a table of their own, with (φ', ρ') at [giver·n + taker].
template <class RealType, Convention Rules, bool Alloy>
struct Eam {
  using Real = RealType;
  static constexpr bool embeds = true;
  static constexpr bool alloy = Alloy;
  static constexpr bool cubics = Rules == Convention::lammps;

  std::conditional_t<cubics, CubicTable<Real>, PointTable<Real>> values;
  SlopeTable<Real> slopes;
  Embedding embedding;
  double densityRange = 0;  // for the exact sum
  Real cutoffSquared = 0;
  Real inverseStep = 0;
  Real lastPoint = 0;
  int speciesCount = 1;
  std::int32_t speciesMask = 0;

  COMD_INLINE auto forceTable() const {
    if constexpr (cubics) {
      return values;
    } else {
      return slopes;
    }
  }

  COMD_INLINE Real tag(double slope, const std::uint8_t* species) const {
    const auto tag = static_cast<Real>(slope);
    if constexpr (Alloy)
      return bitCast<Real>((bitsOf(tag) & ~WordOf<Real>(speciesMask)) | *species);
    return tag;
  }

  template <class N>
  COMD_INLINE Radial<N> locate(N squared) const {
    const auto [distance, inverse] = roots(squared);
    N point = distance * N(inverseStep);
    if constexpr (cubics) point = lesser(point, N(lastPoint));
    const Split<N> parts = split(point);
    return {inverse, parts.whole, parts.fraction};
  }

  /// What the atom tagged `giver` adds to the density of `taker`.
  template <class N, class Reader>
  COMD_INLINE N density(const Radial<N>& r, N giver, N taker, Reader& reader) const {
    return value(reader(section(giver, taker), r.interval), r.fraction);
  }

  template <class N, class Reader>
  COMD_INLINE N energy(const Radial<N>& r, const Pair<N>& pair, Reader& reader) const {
    const N tabulated = value(reader(pairSection(pair), r.interval), r.fraction);
    if constexpr (cubics) return tabulated * r.inverse;
    return tabulated;
  }

  template <class N, class Reader>
  COMD_INLINE N force(const Radial<N>& r, const Pair<N>& pair, Reader& reader) const {
    const auto taken = reader(section(pair.otherTag, pair.myTag), r.interval);
    N pairSlope;
    if constexpr (cubics) {
      const auto scaled = reader(pairSection(pair), r.interval);
      const N phi = cubic(scaled, r.fraction) * r.inverse;
      pairSlope = (cubicSlope(scaled, r.fraction) * N(inverseStep) - phi) * r.inverse;
    } else {
      pairSlope = line(taken[0], taken[2], r.fraction);
    }
    if constexpr (Alloy) {
      // Both products are rounded before they meet, or the two sides would disagree.
      const auto given = reader(section(pair.myTag, pair.otherTag), r.interval);
      const N embedded = pair.myTag * densitySlope(taken, r.fraction) +
                         pair.otherTag * densitySlope(given, r.fraction);
      return (embedded + pairSlope) * r.inverse;
    } else {
      const N slopes = pair.myTag + pair.otherTag;
      return mulAdd(slopes, densitySlope(taken, r.fraction), pairSlope) * r.inverse;
    }
  }

 private:
  template <class N>
  COMD_INLINE auto section(N giver, N taker) const {
    if constexpr (Alloy) {
      return lowBits(giver, speciesMask) * IndexOf<N>(speciesCount) + lowBits(taker, speciesMask);
    } else {
      return 0;
    }
  }

  template <class N>
  COMD_INLINE auto pairSection(const Pair<N>& pair) const {
    if constexpr (Alloy) {
      return section(pair.myTag, pair.otherTag) + IndexOf<N>(speciesCount * speciesCount);
    } else {
      return 1;
    }
  }

  template <class Window, class N>
  COMD_INLINE static N value(const Window& window, N fraction) {
    if constexpr (cubics) {
      return cubic(window, fraction);
    } else {
      return parabola(window, fraction);
    }
  }

  template <class N>
  COMD_INLINE N densitySlope(const std::array<N, 4>& window, N fraction) const {
    if constexpr (cubics) return cubicSlope(window, fraction) * N(inverseStep);
    return line(window[1], window[3], fraction);
  }
};

}  // namespace comd
