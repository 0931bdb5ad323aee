// The checks inside the time-step loop. The integrator reads every atom's receipts as it uses the
// force, and what it finds is merged over threads and ranks. Every field merges exactly, in any
// order.
//
// The passes leave three things with each atom (see physics/receipts.hpp):
//
//   pair receipt      | out of range | past table | step: 3 bits | pairs: 11 bits |
//   force receipt     | step + pairs + a hash of the force: 16 bits               |
//   force             three doubles on the force grid
//
// Plainly, at every step:
//
//   for each atom
//     if the pair receipt's step is another one:       fail, the earlier pass did not run
//     if it says that a sum was out of range:          fail
//     if the force receipt is not what it should be:   fail, the force pass did not run
//     if the force is out of range:                    fail
//     atoms += 1, and total force += the force, as integers
//   over all ranks, atoms must be what they were and the total force zero
//
// `inspect` does that without a branch: it ORs together the bits in which the atoms of a run differ
// from sound ones. Only if some are set does `diagnose` go back to find the atom and the cause.
#pragma once

#include <cstdint>
#include <vector>

#include "checks/check_failure.hpp"
#include "physics/atoms.hpp"
#include "physics/box.hpp"
#include "physics/exact_sums.hpp"
#include "physics/steering.hpp"
#include "physics/units.hpp"
#include "support/hash.hpp"

namespace comd {

/// The first fault, and the lowest id that it was seen on.
class FaultReport {
 public:
  static constexpr std::uint64_t noAtom = (1ULL << 56) - 1;

  FaultReport() = default;
  COMD_INLINE explicit FaultReport(Fault fault, std::uint64_t id = noAtom)
      : word_(static_cast<std::uint64_t>(fault) << 56 | (id & noAtom)) {}

  COMD_INLINE void merge(const FaultReport& other) { word_ = lesser(word_, other.word_); }
  template <class Atomic>
  COMD_INLINE void mergeInto(FaultReport& shared) const {
    if (fault() != Fault::none) Atomic::min(shared.word_, word_);
  }
  COMD_INLINE Fault fault() const { return static_cast<Fault>(word_ >> 56); }
  std::uint64_t atom() const { return word_ & noAtom; }

 private:
  std::uint64_t word_ = static_cast<std::uint64_t>(Fault::none) << 56 | noAtom;
};

/// What the passes of one step should have left.
struct Expectation {
  std::uint32_t stamp;
  bool hasEarlierPass;
  FixedPoint<double> forceGrid;  // finer than the passes', and as wide as the strongest force
};

/// Collected at every step.
struct StepTally {
  std::uint64_t atoms = 0;
  Triple<std::uint64_t> force;  // wrapping, in steps of the force grid
  FaultReport fault;
  WideSum heat;  // eV that the thermostat added
  /// The longest move since the lists were built, in coarse steps², as the bits of a float.
  std::uint32_t farthestSquared = 0;
  std::uint32_t pastTable = 0;  // some density lay past the end of F's table
  std::uint32_t stop = 0;       // some rank was asked to stop

  COMD_INLINE void merge(const StepTally& other) {
    atoms += other.atoms;
    force = force + other.force;
    fault.merge(other.fault);
    heat += other.heat;
    farthestSquared = greater(farthestSquared, other.farthestSquared);
    pastTable |= other.pastTable;
    stop |= other.stop;
  }

  /// The same, into a tally that other threads merge into at once.
  template <class Atomic>
  COMD_INLINE void mergeInto(StepTally& shared) const {
    Atomic::add(shared.atoms, atoms);
    for (int axis = 0; axis < 3; ++axis) Atomic::add(shared.force[axis], force[axis]);
    fault.mergeInto<Atomic>(shared.fault);
    heat.addTo<Atomic>(shared.heat);
    Atomic::max(shared.farthestSquared, farthestSquared);
    if (pastTable != 0) Atomic::max(shared.pastTable, pastTable);
  }

  /// Of a tally over all ranks. `requireSound` says what is wrong with one that is not.
  COMD_INLINE bool isSound(std::uint64_t atomCount) const {
    return atoms == atomCount && fault.fault() == Fault::none && (force.x | force.y | force.z) == 0;
  }

  /// In Å.
  COMD_INLINE double farthest() const {
    return std::sqrt(floatFromBits(farthestSquared)) * coarseStep;
  }

  COMD_INLINE void report(Fault found, const AtomView& view, std::size_t i) {
    fault.merge(FaultReport(found, view.id[i]));
  }

  /// Counts the atoms of a run, and returns whether both passes ran on each and gave it its force.
  /// It has no branch, so that a CPU can vectorise it and a GPU need not wait for its loads.
  COMD_INLINE bool inspect(const AtomView& view, AtomRun run, const Expectation& expected) {
    atoms += run.count;
    Triple<std::uint64_t> sum;
    Symptoms any;
    for (std::size_t k = 0; k < run.count; ++k) {
      any.merge(examine(view, run.first + k, expected, sum));
    }
    const std::uint64_t biases = run.count * expected.forceGrid.bias();
    force = force + sum - Triple<std::uint64_t>{biases, biases, biases};
    pastTable |= any.earlier & PairReceipt::pastTableBit;
    return any.none();
  }

  /// Reports the atoms that failed a run's inspection.
  COMD_INLINE void diagnose(const AtomView& view, AtomRun run, const Expectation& expected) {
    Triple<std::uint64_t> sum;
    for (std::size_t i = run.first; i < run.first + run.count; ++i) {
      const Fault found = examine(view, i, expected, sum).fault();
      if (found != Fault::none) report(found, view, i);
    }
  }

 private:
  /// The bits in which an atom differs from a sound one.
  struct Symptoms {
    std::uint16_t earlier = 0, receipt = 0;
    std::uint64_t range = 0;

    COMD_INLINE void merge(const Symptoms& other) {
      earlier |= other.earlier;
      receipt |= other.receipt;
      range |= other.range;
    }
    COMD_INLINE bool none() const {
      constexpr std::uint16_t faulty = PairReceipt::stampMask | PairReceipt::outOfRangeBit;
      return ((earlier & faulty) | receipt | range >> 52) == 0;
    }
    COMD_INLINE Fault fault() const {
      if ((earlier & PairReceipt::stampMask) != 0) return Fault::passMissing;
      if ((earlier & PairReceipt::outOfRangeBit) != 0) return Fault::outOfRange;
      if (receipt != 0) return Fault::forceMissing;
      return range >> 52 != 0 ? Fault::outOfRange : Fault::none;
    }
  };

  /// Also adds the atom's force to `sum`, with the grid's bias.
  COMD_INLINE static Symptoms examine(const AtomView& view, std::size_t i,
                                      const Expectation& expected, Triple<std::uint64_t>& sum) {
    const Vec3 force = view.force[i];
    const FixedPoint<double>& grid = expected.forceGrid;
    // With its bias, a term in range has the bias's exponent.
    const std::uint64_t bias = grid.bias();
    const Triple<std::uint64_t> biased{grid.term(force.x) + bias, grid.term(force.y) + bias,
                                       grid.term(force.z) + bias};
    sum = sum + biased;
    const std::uint16_t earlier =
        expected.hasEarlierPass ? view.pairReceipt[i].word : expected.stamp;
    return {static_cast<std::uint16_t>(earlier ^ expected.stamp),
            static_cast<std::uint16_t>(view.forceReceipt[i] ^
                                       forceReceipt(expected.stamp, earlier, force)),
            (biased.x ^ bias) | (biased.y ^ bias) | (biased.z ^ bias)};
  }
};

/// An atom's share of the state checksum, which is the wrapping sum of these.
COMD_INLINE std::uint64_t stateHash(const AtomState& wrapped) {
  std::uint64_t hash = extendHash(wrapped.id, wrapped.species | std::uint64_t{wrapped.held} << 32);
  for (int axis = 0; axis < 3; ++axis) {  // adding 0 turns −0 into +0
    hash = extendHash(hash, bitsOf(wrapped.position[axis] + 0.0));
    hash = extendHash(hash, bitsOf(wrapped.velocity[axis] + 0.0));
  }
  return hash;
}

COMD_INLINE std::uint64_t idHash(std::uint64_t id) { return scramble(id + 1); }

/// Collected at measured steps.
struct RowTally : StepTally {
  WideSum potential, kinetic, virial;  // eV
  std::uint64_t pairs = 0;
  std::uint64_t ids = 0;
  std::uint64_t checksum = 0;

  COMD_INLINE void merge(const RowTally& other) {
    StepTally::merge(other);
    potential += other.potential;
    kinetic += other.kinetic;
    virial += other.virial;
    pairs += other.pairs;
    ids += other.ids;
    checksum += other.checksum;
  }
};

/// What a row says, in totals over all ranks.
struct Measurement {
  std::int64_t step = 0;
  std::uint64_t atoms = 0;
  double potential = 0, kinetic = 0;  // eV
  double virial = 0;                  // Σ over pairs of r·dE/dr, eV
  double heat = 0;                    // eV that the thermostat or the fixes have added in this run
  std::uint64_t checksum = 0;
  bool pastTable = false;  // a density has passed the end of its table at some step of this run
  Box box;
  std::uint64_t degreesOfFreedom = 0;
  double time = 0;  // fs
  double work = 0;  // eV that has been done on the box in this run

  /// Σ over pairs of d⊗d·(dE/dr)/r, and over atoms of m·v⊗v, in eV.
  struct Tensors {
    Triangle virial, kinetic;
  };
  std::optional<Tensors> tensors;
  std::vector<double> msd;               // Å², by species, if asked for
  std::uint64_t pairs = 0;               // within the cutoff, each counted from both sides
  bool wide = false;                     // the sums are
  std::optional<ThermalMotion> thermal;  // under a thermostat that leaves the centre of mass alone
  BarostatLag lag;
  /// Under fixes, the cell that a row shows: see Step::outline.
  std::optional<Triangle> shownCell;
  double outsideEnergy = 0;  // eV, in a minimisation: of the outside forces and an uneven load

  /// In K.
  double temperature() const {
    if (thermal && thermal->degrees < static_cast<double>(degreesOfFreedom))
      return thermal->temperature();
    const auto count = static_cast<double>(atoms);
    const double freeShare = static_cast<double>(degreesOfFreedom) / (3 * count);
    return freeShare > 0 ? kinetic / count / (1.5 * units::boltzmann) / freeShare : 0;
  }
};

void requireNoFault(const FaultReport& report, std::int64_t step);
/// Throws CheckFailure unless the merged tally of `step` is sound.
void requireSound(const StepTally& tally, std::int64_t step, std::uint64_t atomCount);

}  // namespace comd
