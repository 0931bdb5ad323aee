// The modified embedded-atom method of Baskes (Phys. Rev. B 46, 2727), in the form of Gullet,
// Wagner and Slepoy (SAND2003-8782):
//
//   E_i = F_i(ρ₀, ρ₁, ρ₂, ρ₃) + ½ Σ_j S_ij·φ_ij(r).
//
// Neighbour j has four atomic densities a_l(r) = a_l(r_e)·exp(−β_l·(r/r_e − 1)). The sum of
// S·a₀ is ρ₀, and ρ_l is the size of the moment of order l with the weights S·a_l. screening.hpp
// has S, meam_embedding.hpp has F, and meam_pair_function.cpp makes the table of φ.
#pragma once

#include "physics/eam.hpp"
#include "physics/meam_embedding.hpp"
#include "physics/multipoles.hpp"
#include "physics/screening.hpp"

namespace comd {

template <class RealType>
struct Meam {
  using Real = RealType;
  static constexpr int notesPerBond = 1 + Memo<Real>::mostBatches;  // S, and who screens
  static constexpr int notesPerNeighbor = 2 * notesPerBond;         // bonds come in two lots

  /// For each species, three records of four: a_l(r_e); β_l; 1/r_e and the three t_l.
  const Real* givers = nullptr;
  const MeamEmbedding* embeddings = nullptr;
  Averaging averaging = Averaging::none;
  Table<Real, 4, 1, 1> pairFunctions;  // cubics, with a section for each pairing
  Real inverseStep = 0;
  Screening<Real> screening;
  Real shellSquared = 0;  // r² just past the nearest neighbours

  template <class Around, class Forces, class N = typename Around::N>
  COMD_INLINE SiteEnergy<N> operator()(const Around& around, Forces& forces) const {
    SiteEnergy<N> site;
    const Neighbors<N> neighbors = sortOut(around, site.pairs);
    const auto notesOn = [&](int row) { return around.workspace.notes.from(notesPerBond * row); };

    Densities<N> sums;
    around.forEach(neighbors.bonds, [&](int row, const Bond<N>& bond) {
      const Roots<N> r = lengthOf(bond);
      const N s = notesOn(row)[0] =
          screening.of(around, thirdsOf(bond, neighbors), bond, r.root, notesOn(row).from(1));
      if (anyLane(N(0) < s)) add(s, giverOf(bond, r.root), bond.separation * r.inverse, sums);
    });
    const Densities<N> slopes = embed(around.species(), sums, site);

    around.forEach(neighbors.bonds, [&](int row, const Bond<N>& bond) {
      const N s = notesOn(row)[0];
      if (!anyLane(N(0) < s)) return;
      const Roots<N> r = lengthOf(bond);
      const Split<N> point = split(r.root * N(inverseStep));
      const auto phi =
          windowOf(pairFunctions, pairIndex(around.species(), bond.species()), point.whole);
      const N halfPhi = N(0.5) * cubic(phi, point.fraction);
      site.energy = mulAdd(s, halfPhi, site.energy);
      if (!wantsForces<Forces>) return;

      const Triple<N> direction = bond.separation * r.inverse;
      const Worth<N> worth = worthOf(giverOf(bond, r.root), direction, slopes);
      const N slope =
          mulAdd(N(Real(0.5) * inverseStep), cubicSlope(phi, point.fraction), worth.byLength);
      N radial = s * r.inverse * negMulAdd(inner(worth.byDirection, direction), r.inverse, slope);
      if (anyLane(N(0) < s && s < N(1))) {
        const N share = zeroUnless(s < N(1), s * (worth.value + halfPhi));
        radial = radial + screening.differentiate(around, thirdsOf(bond, neighbors), bond, r,
                                                  notesOn(row).from(1), share, forces);
      }
      forces.pull(bond, addScaled(bond.separation, radial, worth.byDirection * (s * r.inverse)));
    });
    return site;
  }

 private:
  template <class N>
  struct Neighbors {
    SlotList<N> all;    // that can count in any way
    SlotList<N> shell;  // the nearest
    SlotList<N> bonds;  // those, and then the others that none of them blocks
  };

  /// Most neighbours beyond the first shell are blocked by one within it.
  template <class Around, class N>
  COMD_INLINE Neighbors<N> sortOut(const Around& around, N& pairs) const {
    const Real cutoffSquared = screening.cutoff * screening.cutoff;
    Shortlist<N> all = around.shortlist(0), bonds = around.shortlist(1);
    around.forEach(around.listed, [&](int /*row*/, const Bond<N>& bond) {
      all.add(bond.squared < N(screening.stretch * cutoffSquared), bond.slots);
      bonds.add(bond.squared < N(shellSquared), bond.slots);
      pairs = pairs + zeroUnless(bond.squared < N(cutoffSquared), N(1));
    });
    Neighbors<N> neighbors{all.list(), bonds.list(), {}};
    const auto isOuter = [&](const Bond<N>& bond) {
      return N(shellSquared) <= bond.squared && bond.squared < N(cutoffSquared);
    };
    around.forEachWhere(neighbors.all, isOuter, [&](const Bond<N>& bond) {
      bonds.add(!screening.blocks(around, neighbors.shell, bond), bond.slots);
    });
    neighbors.bonds = bonds.list();
    return neighbors;
  }

  /// Only the nearest can screen a short bond.
  template <class N>
  COMD_INLINE SlotList<N> thirdsOf(const Bond<N>& bond, const Neighbors<N>& neighbors) const {
    const bool isLong = anyLane(N(shellSquared) < bond.squared * N(screening.stretch) &&
                                bond.squared < N(screening.cutoff * screening.cutoff));
    return isLong ? neighbors.all : neighbors.shell;
  }

  template <class N>
  COMD_INLINE Roots<N> lengthOf(const Bond<N>& bond) const {
    const N r = lesser(squareRoot(bond.squared), N(screening.cutoff));
    return {r, reciprocal(r)};
  }

  template <class N>
  struct Giver {
    std::array<N, 4> density;  // a_l
    std::array<N, 4> decay;    // −a_l'/a_l
    Triple<N> top, bottom;     // what it adds to the two sums of a mean t_l, over a₀
  };

  template <class N>
  COMD_INLINE Giver<N> giverOf(const Bond<N>& bond, N r) const {
    const auto record = [&](int k) -> std::array<N, 4> {
      const Real* first = givers + 4 * k;
      if (screening.speciesCount > 1) return lookUp<4, 12>(first, bond.species());
      return inAllLanes<4, N>(first);
    };
    const std::array<N, 4> atRest = record(0), beta = record(1), rest = record(2);
    const N squeeze = negMulAdd(r, rest[0], N(1));
    Giver<N> giver{.top = {rest[1], rest[2], rest[3]}, .bottom = {N(1), N(1), N(1)}};
    COMD_UNROLL
    for (int l = 0; l < 4; ++l) {
      giver.density[l] = atRest[l] * quickExponential(beta[l] * squeeze);
      giver.decay[l] = beta[l] * rest[0];
    }
    if (averaging == Averaging::bySquares)
      giver.bottom = {rest[1] * rest[1], rest[2] * rest[2], rest[3] * rest[3]};
    return giver;
  }

  /// An atom's sums over its neighbours, or the derivatives of F by them.
  template <class N>
  struct Densities {
    N plain = N(0);
    Dipole<N> dipole;
    Quadrupole<N> quadrupole;
    Octupole<N> octupole;
    Triple<N> top{N(0), N(0), N(0)}, bottom = top;

    COMD_INLINE void scaleMoments(N first, N second, N third) {
      dipole.scale(first);
      quadrupole.scale(second);
      octupole.scale(third);
    }
  };

  template <class N>
  COMD_INLINE void add(N s, const Giver<N>& giver, const Triple<N>& direction,
                       Densities<N>& sums) const {
    const N plain = s * giver.density[0];
    sums.plain = sums.plain + plain;
    sums.dipole.add(s * giver.density[1], direction);
    sums.quadrupole.add(s * giver.density[2], direction);
    sums.octupole.add(s * giver.density[3], direction);
    if (averaging == Averaging::none) return;
    sums.top = addScaled(giver.top, plain, sums.top);
    sums.bottom = addScaled(giver.bottom, plain, sums.bottom);
  }

  /// Finds F, and turns the sums into its derivatives.
  template <class N>
  COMD_INLINE Densities<N> embed(const IndexOf<N>& species, Densities<N> sums,
                                 SiteEnergy<N>& site) const {
    const N inverse = reciprocal(greater(sums.plain, N(1e-25)));  // so that no square underflows
    sums.quadrupole.removeTraces();
    sums.octupole.removeTraces();
    sums.scaleMoments(inverse, inverse, inverse);
    const auto ofOneAtom = [&](int element, const std::array<double, 10>& in) {
      const MeamEmbedding& embedding = embeddings[element];
      ByOrder t = embedding.t, perBottom{};
      COMD_UNROLL
      for (int l = 0; l < 3; ++l) {
        if (averaging == Averaging::none) break;
        perBottom[l] = in[7 + l] > 0 ? 1 / in[7 + l] : 0;
        t[l] = in[4 + l] * perBottom[l];
      }
      const MeamEmbedding::Result f = embedding(in[0], {in[1], in[2], in[3]}, t);
      std::array<double, 12> out{f.energy, f.density, f.byPlain};
      COMD_UNROLL
      for (int l = 0; l < 3; ++l) {
        out[3 + l] = 2 * f.bySquare[l];
        out[6 + l] = f.byWeight[l] * in[0] * perBottom[l];
        out[9 + l] = -t[l] * out[6 + l];
      }
      return out;
    };
    const auto found = laneByLane<N, 10>(
        species,
        {sums.plain, sums.dipole.squared(), sums.quadrupole.squared(), sums.octupole.squared(),
         sums.top.x, sums.top.y, sums.top.z, sums.bottom.x, sums.bottom.y, sums.bottom.z},
        ofOneAtom);
    site.energy = found[0];
    site.density = found[1];
    sums.plain = found[2];
    sums.scaleMoments(found[3], found[4], found[5]);
    sums.top = {found[6], found[7], found[8]};
    sums.bottom = {found[9], found[10], found[11]};
    return sums;
  }

  /// What a neighbour adds to F for each unit of S, and how that changes as it moves.
  template <class N>
  struct Worth {
    N value, byLength;
    Triple<N> byDirection;
  };

  template <class N>
  COMD_INLINE Worth<N> worthOf(const Giver<N>& giver, const Triple<N>& direction,
                               const Densities<N>& slopes) const {
    N byPlain = slopes.plain;
    if (averaging != Averaging::none)
      byPlain = byPlain + inner(slopes.top, giver.top) + inner(slopes.bottom, giver.bottom);
    const N plain = byPlain * giver.density[0];
    Worth<N> worth{plain, N(0) - plain * giver.decay[0], {N(0), N(0), N(0)}};
    const auto addOrder = [&](int l, const Triple<N>& along) {
      const N term = giver.density[l] * inner(along, direction);
      worth.value = worth.value + term;
      worth.byLength = negMulAdd(term, giver.decay[l], worth.byLength);
      worth.byDirection = addScaled(along, N(l) * giver.density[l], worth.byDirection);
    };
    addOrder(1, slopes.dipole.along(direction));
    addOrder(2, slopes.quadrupole.along(direction));
    addOrder(3, slopes.octupole.along(direction));
    return worth;
  }
};

}  // namespace comd
