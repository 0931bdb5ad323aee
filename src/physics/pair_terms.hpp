// Pair potentials with coefficients for each pair of elements, alone or on top of another
// potential:
//
//   lj/cut   φ = 4ε·((σ/r)¹² − (σ/r)⁶)
//   morse    φ = D·(exp(−2α·(r − r₀)) − 2·exp(−α·(r − r₀)))
//   zbl      φ = Z₁Z₂e²/r·χ(r/a), the repulsion of two nuclei that their electrons screen (Ziegler,
//            Biersack and Littmark), plus a polynomial that takes it smoothly to 0 at the cutoff
#pragma once

#include "physics/eam.hpp"
#include "physics/elementary.hpp"
#include "physics/environment.hpp"

namespace comd {

/// φ and dφ/dr.
template <class N>
struct PairValue {
  N energy, slope;
};

/// χ(x) = Σ weight·exp(−rate·x), as LAMMPS's manual has it.
struct ZblScreening {
  std::array<double, 4> weights{0.18175, 0.50986, 0.28022, 0.02817};
  std::array<double, 4> rates{3.1998, 0.94229, 0.4029, 0.20162};

  /// 1/a, in 1/Å.
  static double inverseLength(double first, double second) {
    return (exponential(0.23 * logarithm(first)) + exponential(0.23 * logarithm(second))) / 0.4685;
  }
  /// χ(r/a)/r and its first two derivatives by r.
  template <class N>
  COMD_INLINE std::array<N, 3> overR(N inverseLength, const Roots<N>& r) const {
    N value(0), slope(0), bend(0);
    COMD_UNROLL
    for (int k = 0; k < 4; ++k) {
      const N rate = N(-rates[k]) * inverseLength;
      const N term = N(weights[k]) * quickExponential(rate * r.root);
      value = value + term;
      slope = mulAdd(rate, term, slope);
      bend = mulAdd(rate * rate, term, bend);
    }
    value = value * r.inverse;
    slope = (slope - value) * r.inverse;
    return {value, slope, negMulAdd(N(2), slope, bend) * r.inverse};
  }
};

// Each style has a record of eight numbers for each pairing: the square of its cutoff, a constant
// that is added to φ, and then its own.

template <class N>
using PairRecord = std::array<N, 8>;

/// 4ε·σ¹² and 4ε·σ⁶.
struct LennardJonesTerm {
  template <class N>
  COMD_INLINE static PairValue<N> at(const PairRecord<N>& c, const Roots<N>& r) {
    const N inverse2 = r.inverse * r.inverse, inverse6 = inverse2 * inverse2 * inverse2;
    const N repulsion = c[2] * inverse6;
    return {(repulsion - c[3]) * inverse6,
            negMulAdd(N(2), repulsion, c[3]) * inverse6 * (N(6) * r.inverse)};
  }
};

/// D, α and r₀.
struct MorseTerm {
  template <class N>
  COMD_INLINE static PairValue<N> at(const PairRecord<N>& c, const Roots<N>& r) {
    const N decay = quickExponential(c[3] * (c[4] - r.root)), deep = c[2] * decay;
    return {deep * (decay - N(2)), N(2) * c[3] * deep * (N(1) - decay)};
  }
};

/// Z₁Z₂e², 1/a, and then r₁, A and B of A/3·(r − r₁)³ + B/4·(r − r₁)⁴, which sets in at r₁.
struct ZblTerm {
  template <class N>
  COMD_INLINE static PairValue<N> at(const PairRecord<N>& c, const Roots<N>& r) {
    const std::array<N, 3> bare = ZblScreening{}.overR(c[3], r);
    const N past = greater(r.root - c[4], N(0)), square = past * past;
    return {mulAdd(c[2], bare[0], square * past * mulAdd(past, N(0.25) * c[6], N(1.0 / 3) * c[5])),
            mulAdd(c[2], bare[1], square * mulAdd(past, c[6], c[5]))};
  }
};

template <class Real>
struct PairTerms {
  struct OfStyle {
    const Real* records = nullptr;
    Real cutoffSquared = 0;  // the longest; 0 if no pairing has the style
  };
  OfStyle lennardJones, morse, zbl;
  Real cutoffSquared = 0;

  /// Adds half of each pair's energy to the atom's.
  template <class Around, class Forces, class N>
  COMD_INLINE void addTo(SiteEnergy<N>& site, const Around& around, Forces& forces) const {
    if (cutoffSquared == 0) return;
    N pairs(0);
    const auto isNear = [&](const Bond<N>& bond) { return bond.squared < N(cutoffSquared); };
    around.forEachWhere(around.listed, isNear, [&](const Bond<N>& bond) {
      const N length = squareRoot(bond.squared);
      const Roots<N> r{length, reciprocal(length)};
      const IndexOf<N> pairing = pairIndex(around.species(), bond.species());
      PairValue<N> sum{N(0), N(0)};
      add<LennardJonesTerm>(lennardJones, pairing, bond, r, sum);
      add<MorseTerm>(morse, pairing, bond, r, sum);
      add<ZblTerm>(zbl, pairing, bond, r, sum);
      pairs = pairs + zeroUnless(isNear(bond), N(1));
      site.energy = mulAdd(N(0.5), sum.energy, site.energy);
      forces.pull(bond, bond.separation * (N(0.5) * sum.slope * r.inverse));
    });
    site.pairs = greater(site.pairs, pairs);
  }

 private:
  template <class Term, class N>
  COMD_INLINE static void add(const OfStyle& style, const IndexOf<N>& pairing, const Bond<N>& bond,
                              const Roots<N>& r, PairValue<N>& sum) {
    if (!anyLane(bond.squared < N(style.cutoffSquared))) return;
    const auto front = lookUp<4, 8>(style.records, pairing),
               back = lookUp<4, 8>(style.records + 4, pairing);
    const PairRecord<N> c{front[0], front[1], front[2], front[3],
                          back[0],  back[1],  back[2],  back[3]};
    const PairValue<N> term = Term::at(c, r);
    sum.energy = sum.energy + zeroUnless(bond.squared < c[0], term.energy + c[1]);
    sum.slope = sum.slope + zeroUnless(bond.squared < c[0], term.slope);
  }
};

/// What lies under pair terms that stand alone.
template <class RealType>
struct NoSiteEnergy {
  using Real = RealType;
  static constexpr int notesPerNeighbor = 0;

  template <class Around, class Forces>
  COMD_INLINE SiteEnergy<typename Around::N> operator()(const Around& /*around*/,
                                                        Forces& /*forces*/) const {
    return {};
  }
};

}  // namespace comd
