// From site energies to forces. A formula hands each term of its gradient to `forces`:
//
//   pull(bond, g)                 g = ∂E_i/∂d for that neighbour
//   screen(bond, third, a, b)     a·d along the line from the atom to `third`, and b·d along that
//                                 from the bond's neighbour to `third`. That bond's `pull` follows.
//
// A term is rounded to a grid, and the atoms at its two ends get that integer with opposite signs.
// These shares are added up in any order, by any thread or rank, and the total force is exactly
// zero. A stress pass runs the formula again, and hands out d⊗g instead.
#pragma once

#include "physics/share_collector.hpp"
#include "physics/site_evaluator.hpp"

namespace comd {

/// `Tile` is the back end's. It has `add(slots, words)`.
template <class Pass, class N, class Tile>
class Shares {
  using Word = WordOf<N>;
  using Words = std::array<Word, Pass::components>;
  using Force = std::array<Word, 3>;

 public:
  COMD_INLINE Shares(const Pass& pass, const Tile& tile, N tag)
      : pass_(pass), tile_(tile), tag_(tag) {
    COMD_UNROLL
    for (int k = 0; k < Pass::components; ++k) own_[k] = pending_[k] = Word(0);
  }

  N virial = N(0);    // Σ d·g
  N strength = N(0);  // the magnitudes of all terms, added up

  COMD_INLINE bool wantsEnergy() const { return pass_.measure; }

  COMD_INLINE void pull(const Bond<N>& bond, const Triple<N>& gradient) {
    virial = virial + inner(bond.separation, gradient);
    if (pass_.sumsForces()) {
      const Force force = rounded(gradient);
      addForce(force, false, bond.tag, own_);
      addForce(force, true, tag_, pending_);
    } else {
      addStress(bond.separation, gradient, N(1), own_, pending_);
    }
    tile_.add(bond.slots, pending_);
    COMD_UNROLL
    for (Word& word : pending_) word = Word(0);
  }

  COMD_INLINE void screen(const Bond<N>& bond, const Bond<N>& third, N fromAtom, N fromNeighbor) {
    const Triple<N> gap = third.separation - bond.separation;
    const Triple<N> first = third.separation * fromAtom, second = gap * fromNeighbor;
    virial = virial + (inner(third.separation, first) + inner(gap, second));
    Words ofThird;
    COMD_UNROLL
    for (Word& word : ofThird) word = Word(0);
    if (pass_.sumsForces()) {
      const Force onAtom = rounded(first), onNeighbor = rounded(second);
      addForce(onAtom, false, third.tag, own_);
      addForce(onAtom, true, tag_, ofThird);
      addForce(onNeighbor, false, third.tag, pending_);
      addForce(onNeighbor, true, bond.tag, ofThird);
    } else {  // as in LAMMPS, the three atoms share equally
      addStress(third.separation, first, N(2.0 / 3), own_, pending_, ofThird);
      addStress(gap, second, N(2.0 / 3), own_, pending_, ofThird);
    }
    tile_.add(third.slots, ofThird);
  }

  COMD_INLINE void finish(const Slots<N>& own) { tile_.add(own, own_); }

 private:
  COMD_INLINE Word rounded(N term) {
    strength = strength + magnitude(term);
    return pass_.grid.term(term);
  }
  COMD_INLINE Force rounded(const Triple<N>& v) {
    return {rounded(v.x), rounded(v.y), rounded(v.z)};
  }

  /// From the atom that is tagged `from`.
  COMD_INLINE static void addForce(const Force& force, bool opposite, N from, Words& to) {
    COMD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Word word = opposite ? Word(0) - force[axis] : force[axis];
      to[axis] = to[axis] + word;
      if constexpr (Pass::components > 3) {
        const Word isPartner = Word(0) - ((bitsOf(from) >> SiteTag::partnerBit) & Word(1));
        to[3 + axis] = to[3 + axis] + (word & isPartner);
      }
    }
  }

  /// All atoms' shares add up to twice d⊗g, as a pair potential's do. Only their total is symmetric
  /// by itself: as in LAMMPS, MEAM hands out the symmetric part, and ADP the upper triangle.
  template <class... Sums>
  COMD_INLINE void addStress(const Triple<N>& d, const Triple<N>& gradient, N share, Sums&... to) {
    if constexpr (Pass::components > 3) {
      const Triple<N> g = gradient * share;
      COMD_UNROLL
      for (int k = 0; k < componentCount; ++k) {
        const N upper = d[rowOf(k)] * g[columnOf(k)], lower = d[columnOf(k)] * g[rowOf(k)];
        const Word word = rounded(Pass::isMeam ? N(0.5) * (upper + lower) : upper);
        ((to[k] = to[k] + word), ...);
      }
    }
  }

  const Pass& pass_;
  const Tile& tile_;
  N tag_;
  Words own_, pending_;  // of the atom, and of the neighbour whose `pull` is next
};

template <class Formula, bool Stress>
struct SitePass {
  using Real = typename Formula::Real;
  static constexpr int components = Stress ? componentCount : 3;
  static constexpr int notesPerNeighbor = Formula::notesPerNeighbor;
  static constexpr bool isMeam = std::is_same_v<Formula, Overlaid<Meam<Real>>>;

  SitePass(const Formula& formula, const PassRequest& request)
      : formula(formula),
        grid(shareGrid<Real>(request)),
        energyLimit(static_cast<Real>(Ranges<double>{request.wide}.energy())),
        stamp(PairReceipt::stampOf(request.step)),
        measure(request.measure && !Stress),
        partners(request.partners) {}

  Formula formula;
  FixedPoint<Real> grid;
  Real energyLimit;
  std::uint32_t stamp;
  bool measure;
  const std::uint8_t* partners;

  COMD_INLINE bool sumsForces() const { return !Stress || partners != nullptr; }

  /// Ghosts have their species.
  COMD_INLINE Site<Real> siteOf(const AtomView& atoms, std::size_t i, unsigned slot) const {
    const bool isPartner = Stress && partners != nullptr && partners[i] != 0;
    return Site<Real>::at(atoms.position[i], SiteTag::of<Real>(slot, atoms.species[i], isPartner));
  }

  /// Hands out the shares of the first `count` lanes' atoms, and leaves the rest of their results
  /// with them. `indexOf(slot)` is an atom's place in `atoms`.
  template <class N, class Tile, class IndexOfSlot>
  COMD_INLINE void run(const Environment<N, Tile>& around, const Tile& tile, int count,
                       const AtomView& atoms, const IndexOfSlot& indexOf) const {
    Shares<SitePass, N, Tile> shares(*this, tile, around.tag());
    const SiteEnergy<N> site = formula(around, shares);
    shares.finish(around.own);
    unsigned inRange = laneBits(shares.strength <= N(grid.termLimit()));
    if (measure) inRange &= laneBits(magnitude(site.energy) <= N(energyLimit));
    for (int lane = 0; lane < count; ++lane) {
      const auto of = [&](N numbers) -> double {
        return bitCast<std::array<Real, lanesIn<N>>>(numbers)[lane];
      };
      const std::size_t i = indexOf(around.own[lane]);
      PairReceipt receipt(stamp, static_cast<std::uint32_t>(of(site.pairs)));
      receipt.flag((inRange >> lane & 1) != 0, !Stress && of(site.pastTable) != 0);
      if constexpr (Stress) {
        if (partners == nullptr) atoms.stressReceipt[i] = receipt.word;
      } else {
        atoms.pairReceipt[i] = receipt;
        atoms.virial[i] = 2 * of(shares.virial);
        if (!measure) continue;
        atoms.energy[i] = of(site.energy);
        atoms.density[i] = of(site.density);
      }
    }
  }
};

/// With a `Real`, it is compiled for that precision alone.
template <class Real = void, class Visitor>
void visitSitePass(const SiteEvaluator& evaluator, const PassRequest& request, Visitor&& visit) {
  std::visit(
      [&]<class Formula>(const Formula& formula) {
        if constexpr (std::is_void_v<Real> || std::is_same_v<Real, typename Formula::Real>) {
          if (request.kind == PassKind::stress)
            return visit(SitePass<Formula, true>(formula, request));
          visit(SitePass<Formula, false>(formula, request));
        }
      },
      evaluator.any);
}

}  // namespace comd
