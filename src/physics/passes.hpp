// The passes over the pairs: which sums each atom collects, and what becomes of them. A back end's
// kernel knows nothing of the physics. Whatever its layout, it does this:
//
//   for each own atom i
//     sums = 0
//     for each neighbour j in i's list, in any order
//       pair = makePair(siteOf(i), siteOf(j))
//       sums += pass.terms(pair, potential.locate(r²), r² ≤ cutoff², table reader).mine
//     pass.finish(i, sums)
//
// checks/reference.cpp is that very loop. A kernel with half lists also adds `.other` to j's sums.
// Each sum is an integer on a fixed grid (exact_sums.hpp), and a pair past the cutoff gives zeros.
// Those in brackets are summed on measured steps only:
//
//                  sum 0     1     2          3     4          5
//   DensityPass    −pairs    ρ     (energy)                                leaves F'(ρ)
//   ForcePass      −pairs    f.x   f.y        f.z   (virial)   (energy)    leaves the force
//   StressPass     −pairs    xx    yy         zz    xy         xz, yz      leaves the stress
//
// The force pass sums the energy only for a pair potential, which has no density pass. The stress
// pass follows it only at the steps that need the pressure tensor. In float, a pass whose results
// may be reported ends with one more sum, a WrapGuard.
//
// Only a measured step reports the count of pairs. At the others the passes need only agree on it,
// so a kernel may count each pair at just one of its atoms.
#pragma once

#include <array>
#include <cstdint>
#include <variant>

#include "physics/atoms.hpp"
#include "physics/exact_sums.hpp"
#include "physics/pair.hpp"
#include "physics/potential.hpp"

namespace comd {

/// One pair's share of the sums of its two atoms. The first sum counts the pairs downwards,
/// since a vector comparison gives −1.
template <class N, int Count>
struct Terms {
  std::array<WordOf<N>, Count> mine, other;
  /// If the pass `checksTerms`, it must `allow` this. It does if the magnitude is within
  /// `termLimit`.
  N checked;

  COMD_INLINE void setBoth(int sum, WordOf<N> term) { mine[sum] = other[sum] = term; }
};

template <class N>
COMD_INLINE N largestComponent(const Triple<N>& v) {
  return greater(greater(magnitude(v.x), magnitude(v.y)), magnitude(v.z));
}

/// Sums ρ and leaves F'(ρ); on a measured step, the atom's energy too. It then checks its own
/// ranges, since a minimisation uses the usual ones with tables that are walled for the wide ones.
template <class Potential, bool Measure>
struct DensityPass {
  using Real = typename Potential::Real;
  static constexpr bool everyStep = !Measure;
  static constexpr bool guarded = Measure && !isDouble<Real>;
  static constexpr int sumCount = 2 + Measure + guarded;
  // What of a pair `terms` reads besides r² and the place in the tables; a kernel may skip the
  // rest.
  static constexpr bool readsInverse = Measure;
  static constexpr bool readsSeparations = false;
  static constexpr bool readsTags = Potential::alloy;
  static constexpr bool checksTerms = Measure && isDouble<Real>;
  static constexpr Real termLimit = 1;  // what it checks is a share of the range
  static constexpr bool countsPairs = true;
  using Sums = std::array<WordOf<Real>, sumCount>;

  Potential potential;
  Ranges<Real> ranges{};
  FixedPoint<Real> density{ranges.density(potential.densityRange)};
  FixedPoint<Real> energy{ranges.energy()};
  WordOf<Real> tableEnd = density.stepsIn(potential.embedding.tableEnd);

  COMD_INLINE bool allows(Real share, Real /*squared*/) const { return isWithin(share, termLimit); }
  COMD_INLINE auto table() const {
    auto needed = potential.tables.values;
    if (!Measure) needed.sections = needed.densities;
    return needed;
  }

  COMD_INLINE WordOf<Real> bias(int sum) const { return (sum == 1 ? density : energy).bias(); }

  COMD_INLINE Real tag(const AtomView& atoms, std::size_t i) const {
    return potential.tag(1, atoms.species + i);
  }

  template <class N, class Reader>
  COMD_INLINE Terms<N, sumCount> terms(const Pair<N>& pair, const Radial<N>& r, MaskOf<N> inside,
                                       Reader& reader) const {
    Terms<N, sumCount> terms;
    terms.setBoth(0, minusOneWhere(inside, N()));
    const N taken = zeroUnless(inside, potential.density(r, pair.otherTag, pair.myTag, reader));
    terms.setBoth(1, density.term(taken));
    N share = density.shareOf(taken);
    if constexpr (Potential::alloy) {
      const N given = zeroUnless(inside, potential.density(r, pair.myTag, pair.otherTag, reader));
      terms.other[1] = density.term(given);
      share = greater(share, density.shareOf(given));
    }
    if constexpr (Measure) {
      const N phi = zeroUnless(inside, potential.energy(r, pair, reader));
      terms.setBoth(2, energy.term(phi));
      terms.checked = greater(share, energy.shareOf(phi));
    }
    if constexpr (guarded) terms.setBoth(3, WrapGuard::term(terms.checked));
    return terms;
  }

  /// Of an atom: its F, and half of each pair's φ.
  COMD_INLINE double energyOf(double embedded, WordOf<Real> pairs) const {
    return embedded + 0.5 * energy.value(pairs);
  }

  COMD_INLINE void finish(const AtomView& atoms, std::size_t i, const Sums& sums, bool inRange,
                          std::uint32_t stamp) const {
    const double rho = density.value(sums[1]);
    const auto embedded = potential.embedding(Potential::alloy ? atoms.species[i] : 0, rho);
    atoms.embeddingDerivative[i] = embedded.derivative;
    if constexpr (Measure) {
      atoms.density[i] = rho;
      atoms.energy[i] = energyOf(embedded.energy, sums[2]);
      inRange = inRange && energy.holds(sums[2]);
    }
    if constexpr (guarded) inRange = inRange && WrapGuard::holds(sums[3]);
    PairReceipt receipt(stamp, -sums[0]);
    if (!inRange || sums[1] > tableEnd) [[unlikely]] {  // a negative density is a large word too
      receipt.flag(inRange && density.holds(sums[1]), rho > potential.embedding.tableEnd);
    }
    atoms.pairReceipt[i] = receipt;
  }
};

template <class Potential>
COMD_INLINE typename Potential::Real forceTag(const Potential& potential, const AtomView& atoms,
                                              std::size_t i) {
  if constexpr (hasEarlierPass<Potential>)
    return potential.tag(atoms.embeddingDerivative[i], atoms.species + i);
  return 0;
}

/// Sums the force; on a measured step the virial too, and the energy if no density pass has. Only
/// this pass checks each term at every step: where a density or an energy would be out of range,
/// the force is too.
template <class Potential, bool Measure>
struct ForcePass {
  using Real = typename Potential::Real;
  static constexpr bool everyStep = !Measure;
  static constexpr bool sumsEnergy = Measure && !hasEarlierPass<Potential>;
  static constexpr bool countsPairs = Measure || hasEarlierPass<Potential>;
  static constexpr bool guarded = Measure && !isDouble<Real>;
  static constexpr int sumCount = 4 + Measure + sumsEnergy + guarded;
  static constexpr bool readsInverse = true;
  static constexpr bool readsSeparations = true;
  static constexpr bool readsTags = hasEarlierPass<Potential>;
  static constexpr bool checksTerms = true;
  using Sums = std::array<WordOf<Real>, sumCount>;

  Potential potential;
  Ranges<Real> ranges{};
  FixedPoint<Real> force{ranges.force(), lengthUnit<Real>};
  FixedPoint<Real> virial{ranges.virial()};
  FixedPoint<Real> energy{ranges.energy()};
  /// Keeps each component in range, whatever the separation.
  Real termLimit = lesser(force.termLimit(), static_cast<Real>(0.999 * ranges.force() /
                                                               std::sqrt(potential.cutoffSquared)));

  /// In a hard collision, the force over r passes that limit long before the force leaves its
  /// range.
  COMD_INLINE bool allows(Real forceOverR, Real squared) const {
    if (isWithin(forceOverR, termLimit)) [[likely]]
      return true;
    constexpr Real nearest = 1e-6;  // Å²; two atoms at one place must still meet the table's wall
    const Real strongest = Real(0.999) * force.termLimit();
    return ranges.wide &&
           forceOverR * forceOverR * greater(squared, nearest) <= strongest * strongest;
  }

  COMD_INLINE auto table() const { return potential.forceTable(); }
  COMD_INLINE WordOf<Real> bias(int sum) const {
    return (sum < 4 ? force : sum == 4 ? virial : energy).bias();
  }

  COMD_INLINE Real tag(const AtomView& atoms, std::size_t i) const {
    return forceTag(potential, atoms, i);
  }

  template <class N, class Reader>
  COMD_INLINE Terms<N, sumCount> terms(const Pair<N>& pair, const Radial<N>& r, MaskOf<N> inside,
                                       Reader& reader) const {
    Terms<N, sumCount> terms;
    terms.setBoth(0, countsPairs ? minusOneWhere(inside, N()) : WordOf<N>(0));
    const N forceOverR = zeroUnless(inside, potential.force(r, pair, reader));
    terms.checked = forceOverR;
    terms.mine[1] = force.product(forceOverR, pair.separation.x);
    terms.mine[2] = force.product(forceOverR, pair.separation.y);
    terms.mine[3] = force.product(forceOverR, pair.separation.z);
    for (int sum = 1; sum <= 3; ++sum) terms.other[sum] = WordOf<N>(0) - terms.mine[sum];
    if constexpr (Measure) terms.setBoth(4, virial.product(forceOverR, pair.squared));
    N share = greater(force.shareOf(forceOverR * largestComponent(pair.separation)),
                      virial.shareOf(forceOverR * pair.squared));
    if constexpr (sumsEnergy) {
      const N phi = zeroUnless(inside, potential.energy(r, pair, reader));
      terms.setBoth(5, energy.term(phi));
      share = greater(share, energy.shareOf(phi));
    }
    if constexpr (guarded) terms.setBoth(sumCount - 1, WrapGuard::term(share));
    return terms;
  }

  COMD_INLINE void finish(const AtomView& atoms, std::size_t i, const Sums& sums, bool inRange,
                          std::uint32_t stamp) const {
    if constexpr (Measure) atoms.virial[i] = virial.value(sums[4]);
    if constexpr (sumsEnergy) {
      atoms.density[i] = 0;
      atoms.energy[i] = 0.5 * energy.value(sums[5]);
      atoms.pairReceipt[i] = PairReceipt(stamp, -sums[0]);
      inRange = inRange && energy.holds(sums[5]);
    }
    if constexpr (guarded) inRange = inRange && WrapGuard::holds(sums[sumCount - 1]);
    // The integrator checks the range of the total, and so hears of a term's as well.
    const Vec3 total{inRange ? force.value(sums[1]) : HUGE_VAL, force.value(sums[2]),
                     force.value(sums[3])};
    atoms.force.set(i, total);
    atoms.forceReceipt[i] = forceReceipt(stamp, hasEarlierPass<Potential> ? -sums[0] : 0, total);
  }
};

/// Sums d⊗d·(dE/dr)/r. It follows a force pass, which has checked the terms.
template <class Potential>
struct StressPass {
  using Real = typename Potential::Real;
  static constexpr bool everyStep = false;
  static constexpr bool guarded = !isDouble<Real>;
  static constexpr int sumCount = 1 + componentCount + guarded;
  static constexpr bool readsInverse = true;
  static constexpr bool readsSeparations = true;
  static constexpr bool readsTags = hasEarlierPass<Potential>;
  static constexpr bool checksTerms = false;
  static constexpr bool countsPairs = true;
  using Sums = std::array<WordOf<Real>, sumCount>;

  Potential potential;
  Ranges<Real> ranges{};
  FixedPoint<Real> stress{ranges.stress(), double{lengthUnit<Real>} * lengthUnit<Real>};

  COMD_INLINE auto table() const { return potential.forceTable(); }
  COMD_INLINE WordOf<Real> bias(int /*sum*/) const { return stress.bias(); }
  COMD_INLINE Real tag(const AtomView& atoms, std::size_t i) const {
    return forceTag(potential, atoms, i);
  }

  template <class N, class Reader>
  COMD_INLINE Terms<N, sumCount> terms(const Pair<N>& pair, const Radial<N>& r, MaskOf<N> inside,
                                       Reader& reader) const {
    Terms<N, sumCount> terms;
    terms.setBoth(0, minusOneWhere(inside, N()));
    const Triple<N>& d = pair.separation;
    Triple<N> force = d * zeroUnless(inside, potential.force(r, pair, reader));
    terms.setBoth(1, stress.product(force.x, d.x));
    terms.setBoth(2, stress.product(force.y, d.y));
    terms.setBoth(3, stress.product(force.z, d.z));
    terms.setBoth(4, stress.product(force.x, d.y));
    terms.setBoth(5, stress.product(force.x, d.z));
    terms.setBoth(6, stress.product(force.y, d.z));
    if constexpr (guarded) {
      const N largest = largestComponent(force) * largestComponent(d);
      terms.setBoth(7, WrapGuard::term(stress.shareOf(largest)));
    }
    return terms;
  }

  COMD_INLINE void finish(const AtomView& atoms, std::size_t i, const Sums& sums, bool inRange,
                          std::uint32_t stamp) const {
    if constexpr (guarded) inRange = WrapGuard::holds(sums[7]);
    const auto total = [&](int k) {
      return inRange && stress.holds(sums[k]) ? stress.value(sums[k]) : HUGE_VAL;
    };
    const Triangle found{{total(1), total(2), total(3)}, {total(4), total(5), total(6)}};
    atoms.normalStress.set(i, found.diagonal);
    atoms.shearStress.set(i, found.tilt);
    atoms.stressReceipt[i] = stressReceipt(stamp, hasEarlierPass<Potential> ? -sums[0] : 0, found);
  }
};

template <class Pass>
COMD_INLINE auto siteOf(const Pass& pass, const AtomView& atoms, std::size_t i) {
  return Site<typename Pass::Real>::at(atoms.position[i], pass.tag(atoms, i));
}

/// In the memory of a back end that takes steps by itself, and known only to it.
struct BatchRecord;

struct PassRequest {
  PassKind kind;
  bool measure;
  std::int64_t step;
  bool wide = false;             // see Ranges
  BatchRecord* batch = nullptr;  // it overrules `step`, since the host has queued this too early
  bool judges = false;           // one thread judges the batch's last sweep, on the side
  bool withVirial = false;       // the force pass sums that, even if the step is not measured

  // Only site energies have these.
  ShareSums sums;
  /// With these marks, by atom, a stress pass sums two forces instead: that from all atoms, and
  /// that from the marked ones.
  const std::uint8_t* partners = nullptr;
};

/// Calls `visit` with the pass that is asked for, if the potential has it. With a `Real`, it is
/// compiled for that precision alone.
template <class Real = void, class Visitor>
void visitPass(const Evaluator& evaluator, const PassRequest& request, Visitor&& visit) {
  std::visit(
      [&]<class Potential>(const Potential& potential) {
        if constexpr (std::is_void_v<Real> || std::is_same_v<Real, typename Potential::Real>) {
          const Ranges<typename Potential::Real> ranges{request.wide};
          if (request.kind == PassKind::stress)
            return visit(StressPass<Potential>{potential, ranges});
          if (request.kind == PassKind::force) {
            if (request.measure || request.withVirial)
              return visit(ForcePass<Potential, true>{potential, ranges});
            return visit(ForcePass<Potential, false>{potential, ranges});
          }
          if constexpr (hasEarlierPass<Potential>) {
            if (request.measure) return visit(DensityPass<Potential, true>{potential, ranges});
            return visit(DensityPass<Potential, false>{potential, ranges});
          }
        }
      },
      evaluator);
}

}  // namespace comd
