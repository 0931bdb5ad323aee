// The angular-dependent potential of Mishin, Mehl and Papaconstantopoulos (Acta Mater. 53, 4029) is
// EAM with a price on lopsided surroundings:
//
//   E_i = F_i(ρ_i) + ½ Σ_j φ_ij(r) + ½ μ² + ½ λ²,   μ = Σ_j u_ij(r)·d,   λ = Σ_j w_ij(r)·d⊗d,
//
// where d is the separation of neighbour j, and λ has its trace taken out. Without u and w this is
// plain EAM as a site energy, which is how EAM runs under pair terms.
#pragma once

#include "physics/eam.hpp"
#include "physics/multipoles.hpp"

namespace comd {

template <class Interpolation>
struct Adp {
  using Real = typename Interpolation::Real;
  static constexpr int notesPerNeighbor = 2;  // ρ'/r and φ'/2r

  Interpolation tables;  // u and w are sections like those of ρ
  Embedding embedding;
  Real cutoffSquared = 0;
  int takerStride = 0;   // as in Eam
  int firstAngular = 0;  // the section of the first pairing's u; its w follows
  /// By pairing: 1 if it has any u or w. In many files only unlike pairs have. Null if none has.
  const Real* isAngular = nullptr;

  template <class Around, class Forces, class N = typename Around::N>
  COMD_INLINE SiteEnergy<N> operator()(const Around& around, Forces& forces) const {
    using Index = IndexOf<N>;
    const Index mine = around.species();
    Shortlist<N> within = around.shortlist(0);
    SiteEnergy<N> site;
    around.forEach(around.listed, [&](int /*row*/, const Bond<N>& bond) {
      within.add(bond.squared <= N(cutoffSquared), bond.slots);
    });
    const SlotList<N> neighbors = within.list();

    const Rows<N> notes = around.workspace.notes;
    N pairEnergy(0);
    Dipole<N> mu;
    Quadrupole<N> lambda;
    around.forEach(neighbors, [&](int row, const Bond<N>& bond) {
      const Lookup<N> at = lookupOf(mine, bond);
      const Function<N> rho = densityLike(mine * Index(takerStride) + bond.species(), at);
      const Function<N> phi = pairFunction(at, forces.wantsEnergy());
      site.pairs = site.pairs + zeroUnless(at.inside, N(1));
      site.density = site.density + rho.value;
      pairEnergy = pairEnergy + phi.value;
      notes[2 * row] = rho.slopeOverR;
      notes[2 * row + 1] = N(0.5) * phi.slopeOverR;
      if (!hasAngles(mine, bond)) return;
      mu.add(densityLike(dipoleSection(at), at).value, bond.separation);
      lambda.add(densityLike(dipoleSection(at) + Index(1), at).value, bond.separation);
    });
    lambda.removeTraces();

    const auto embedded =
        laneByLane<N, 1>(mine, {site.density}, [&](int species, const std::array<double, 1>& rho) {
          const auto [energy, derivative] = embedding(species, rho[0]);
          return std::array{energy, derivative, rho[0] > embedding.tableEnd ? 1.0 : 0.0};
        });
    site.pastTable = embedded[2];
    site.energy = mulAdd(N(0.5), pairEnergy + mu.squared() + lambda.squared(), embedded[0]);
    if (!wantsForces<Forces>) return site;

    around.forEach(neighbors, [&](int row, const Bond<N>& bond) {
      const Triple<N>& d = bond.separation;
      notes.expect(2 * lesser(row + 4, neighbors.size - 1));
      notes.expect(2 * lesser(row + 4, neighbors.size - 1) + 1);
      N radial = mulAdd(embedded[1], notes[2 * row], notes[2 * row + 1]);
      Triple<N> sideways{N(0), N(0), N(0)};
      if (hasAngles(mine, bond)) {
        const Lookup<N> at = lookupOf(mine, bond);
        const Function<N> u = densityLike(dipoleSection(at), at),
                          w = densityLike(dipoleSection(at) + Index(1), at);
        const Triple<N> bent = lambda.along(d);
        radial =
            mulAdd(u.slopeOverR, inner(mu.sum, d), mulAdd(w.slopeOverR, inner(bent, d), radial));
        sideways = addScaled(bent, w.value + w.value, mu.sum * u.value);
      }
      forces.pull(bond, addScaled(d, radial, sideways));
    });
    return site;
  }

 private:
  template <class N>
  struct Lookup {
    MaskOf<N> inside;
    Radial<N> r;
    IndexOf<N> pairing;
  };

  template <class N>
  COMD_INLINE Lookup<N> lookupOf(const IndexOf<N>& mine, const Bond<N>& bond) const {
    const N squared = lesser(bond.squared, N(cutoffSquared));
    Radial<N> r;
    if constexpr (isDouble<N>) {
      const N root = squareRoot(squared);
      r = tables.place(Roots<N>{root, reciprocal(root)});
    } else {
      r = tables.locate(squared);
    }
    return {bond.squared <= N(cutoffSquared), r, pairIndex(mine, bond.species())};
  }

  /// A GPU's threads decide this each for itself, to spare look-ups.
  template <class N>
  COMD_INLINE bool hasAngles(const IndexOf<N>& mine, const Bond<N>& bond) const {
    return isAngular != nullptr &&
           laneBits(N(0) < lookUp<1>(isAngular, pairIndex(mine, bond.species()))[0]) != 0;
  }
  template <class N>
  COMD_INLINE IndexOf<N> dipoleSection(const Lookup<N>& at) const {
    return at.pairing + at.pairing + IndexOf<N>(firstAngular);
  }

  /// Both are 0 beyond the cutoff.
  template <class N>
  struct Function {
    N value, slopeOverR;
  };

  /// LAMMPS's cubics serve for values and derivatives alike.
  COMD_INLINE const auto& derivatives() const {
    if constexpr (std::is_same_v<Interpolation, LammpsInterpolation>) {
      return tables.values;
    } else {
      return tables.derivatives;
    }
  }
  template <class N>
  COMD_INLINE Function<N> densityLike(const IndexOf<N>& section, const Lookup<N>& at) const {
    const N value = tables.density(windowOf(tables.values, section, at.r.interval), at.r);
    const N slope = tables.densityDerivative(windowOf(derivatives(), section, at.r.interval), at.r);
    return {zeroUnless(at.inside, value), zeroUnless(at.inside, tables.forceOverR(slope, at.r))};
  }
  template <class N>
  COMD_INLINE Function<N> pairFunction(const Lookup<N>& at, bool withValue) const {
    const IndexOf<N> section = at.pairing + IndexOf<N>(tables.values.densities);
    const N slope = tables.pairDerivative(windowOf(derivatives(), section, at.r.interval), at.r);
    const N value =
        withValue ? tables.energy(windowOf(tables.values, section, at.r.interval), at.r) : N(0);
    return {zeroUnless(at.inside, value), zeroUnless(at.inside, tables.forceOverR(slope, at.r))};
  }
};

}  // namespace comd
