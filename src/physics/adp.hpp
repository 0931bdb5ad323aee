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
    for (int row = 0; row < around.listed.size; ++row) {
      const Bond<N> bond = around.bond(around.listed.rows[row]);
      within.add(bond.squared <= N(cutoffSquared), bond.slots);
    }
    const SlotList<N> neighbors = within.list();

    Dipole<N> mu;
    Quadrupole<N> lambda;
    for (int row = 0; row < neighbors.size; ++row) {
      const Bond<N> bond = around.bond(neighbors.rows[row]);
      const Lookup<N> at = lookupOf(mine, bond);
      site.pairs = site.pairs + zeroUnless(at.inside, N(1));
      site.density = site.density + valueOf(at.density, at);
      if (!hasAngles(at)) continue;
      mu.add(valueOf(dipoleSection(at), at), bond.separation);
      lambda.add(valueOf(dipoleSection(at) + Index(1), at), bond.separation);
    }
    lambda.removeTraces();

    const auto embedded =
        laneByLane<N, 1>(mine, {site.density}, [&](int species, const std::array<double, 1>& rho) {
          const auto [energy, derivative] = embedding(species, rho[0]);
          return std::array{energy, derivative, rho[0] > embedding.tableEnd ? 1.0 : 0.0};
        });
    site.pastTable = embedded[2];

    N pairEnergy = mu.squared() + lambda.squared();
    for (int row = 0; row < neighbors.size; ++row) {
      const Bond<N> bond = around.bond(neighbors.rows[row]);
      const Triple<N>& d = bond.separation;
      const Lookup<N> at = lookupOf(mine, bond);
      const Index pair = at.pairing + Index(tables.values.densities);
      const auto slopes = windowOf(tables.derivatives, pair, at.r.interval);
      if (forces.wantsEnergy())
        pairEnergy = pairEnergy + zeroUnless(at.inside, tables.energy(windowOf(tables.values, pair, at.r.interval), at.r));
      N radial = mulAdd(embedded[1], slopeOf(at.density, at), N(0.5) * tables.pairDerivative(slopes, at.r));
      Triple<N> sideways{N(0), N(0), N(0)};
      if (hasAngles(at)) {
        const Index u = dipoleSection(at), w = u + Index(1);
        const Triple<N> bent = lambda.along(d);
        radial = mulAdd(slopeOf(u, at), inner(mu.sum, d), radial);
        radial = mulAdd(slopeOf(w, at), inner(bent, d), radial);
        sideways = addScaled(bent, N(2) * valueOf(w, at), mu.sum * valueOf(u, at));
      }
      forces.pull(bond, addScaled(d, zeroUnless(at.inside, tables.forceOverR(radial, at.r)), sideways));
    }
    site.energy = mulAdd(N(0.5), pairEnergy, embedded[0]);
    return site;
  }

 private:
  template <class N>
  struct Lookup {
    MaskOf<N> inside;
    Radial<N> r;
    IndexOf<N> density, pairing;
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
    return {bond.squared <= N(cutoffSquared), r, mine * IndexOf<N>(takerStride) + bond.species(),
            pairIndex(mine, bond.species())};
  }

  template <class N>
  COMD_INLINE bool hasAngles(const Lookup<N>& at) const {
    return isAngular != nullptr && anyLane(N(0) < lookUp<1>(isAngular, at.pairing)[0]);
  }
  template <class N>
  COMD_INLINE IndexOf<N> dipoleSection(const Lookup<N>& at) const {
    return at.pairing + at.pairing + IndexOf<N>(firstAngular);
  }
  template <class N>
  COMD_INLINE N valueOf(const IndexOf<N>& section, const Lookup<N>& at) const {
    return zeroUnless(at.inside, tables.density(windowOf(tables.values, section, at.r.interval), at.r));
  }
  template <class N>
  COMD_INLINE N slopeOf(const IndexOf<N>& section, const Lookup<N>& at) const {
    return tables.densityDerivative(windowOf(tables.derivatives, section, at.r.interval), at.r);
  }
};

}  // namespace comd
