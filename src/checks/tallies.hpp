// The checks inside the time-step loop. The integrator reads every atom's receipts as it uses the
// force, and what it finds is merged over threads and ranks. Every field merges exactly, in any
// order.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "physics/atoms.hpp"
#include "physics/exact_sums.hpp"
#include "support/hash.hpp"

namespace comd {

/// Causes come before their effects: the first one found is the one reported.
enum class Fault : std::uint8_t {
  crowded,
  densityMissing,
  outOfRange,
  forceMissing,
  notFinite,
  jumped,
  none
};

/// The first fault, and the lowest id that it was seen on.
class FaultReport {
 public:
  static constexpr std::uint64_t noAtom = (1ULL << 56) - 1;

  FaultReport() = default;
  COMD_INLINE explicit FaultReport(Fault fault, std::uint64_t id = noAtom)
      : word_(static_cast<std::uint64_t>(fault) << 56 | (id & noAtom)) {}

  COMD_INLINE void merge(const FaultReport& other) { word_ = lesser(word_, other.word_); }
  Fault fault() const { return static_cast<Fault>(word_ >> 56); }
  std::uint64_t atom() const { return word_ & noAtom; }

 private:
  std::uint64_t word_ = static_cast<std::uint64_t>(Fault::none) << 56 | noAtom;
};

/// What the passes of one step should have left.
struct Expectation {
  std::uint32_t stamp;
  bool embeds;
  double strongestForce;  // eV/Å
};

/// Collected at every step.
struct StepTally {
  std::uint64_t atoms = 0;
  Triple<std::uint64_t> force;  // wrapping, in steps of the force grid
  FaultReport fault;
  WideSum heat;                 // eV that the thermostat added
  float farthestSquared = 0;    // the longest move since the lists were built, in coarse steps²
  std::uint16_t pastTable = 0;  // some density lay past the end of F's table
  std::uint16_t stop = 0;       // some rank was asked to stop

  COMD_INLINE void merge(const StepTally& other) {
    atoms += other.atoms;
    force = force + other.force;
    fault.merge(other.fault);
    heat += other.heat;
    farthestSquared = greater(farthestSquared, other.farthestSquared);
    pastTable |= other.pastTable;
    stop |= other.stop;
  }

  COMD_INLINE void report(Fault found, const AtomView& view, std::size_t i) {
    fault.merge(FaultReport(found, view.id[i]));
  }

  /// Counts atom i, and checks that both passes ran on it and gave it `total`.
  COMD_INLINE void inspect(const AtomView& view, std::size_t i, const Vec3& total,
                           const Expectation& expected) {
    atoms += 1;
    constexpr FixedPoint<double> grid(forceRange<double>);  // which holds mixed precision's too
    force =
        force + Triple<std::uint64_t>{grid.term(total.x), grid.term(total.y), grid.term(total.z)};
    std::uint32_t pairs = 0;
    if (expected.embeds) {
      const DensityReceipt density = view.densityReceipt[i];
      if (!density.sound(expected.stamp)) [[unlikely]] {
        report(density.stamp() == expected.stamp ? Fault::outOfRange : Fault::densityMissing, view,
               i);
      }
      pairs = density.pairs();
      pastTable |= density.pastTable();
    }
    if (view.forceReceipt[i] != forceReceipt(expected.stamp, pairs, total)) [[unlikely]] {
      report(Fault::forceMissing, view, i);
    } else if (!(dot(total, total) <= expected.strongestForce * expected.strongestForce))
        [[unlikely]] {
      report(Fault::outOfRange, view, i);
    }
  }
};

/// An atom's share of the state checksum, which is the wrapping sum of these.
COMD_INLINE std::uint64_t stateHash(const AtomState& wrapped) {
  std::uint64_t hash = extendHash(wrapped.id, wrapped.species);
  for (int axis = 0; axis < 3; ++axis) {  // adding 0 turns −0 into +0
    hash = extendHash(hash, bitsOf(wrapped.position[axis] + 0.0));
    hash = extendHash(hash, bitsOf(wrapped.velocity[axis] + 0.0));
  }
  return hash;
}

COMD_INLINE std::uint64_t idHash(std::uint64_t id) { return scramble(id + 1); }

/// Collected at measured steps.
struct RowTally {
  StepTally step;
  WideSum potential, kinetic, virial;  // eV
  std::uint64_t ids = 0;
  std::uint64_t checksum = 0;

  COMD_INLINE void merge(const RowTally& other) {
    step.merge(other.step);
    potential += other.potential;
    kinetic += other.kinetic;
    virial += other.virial;
    ids += other.ids;
    checksum += other.checksum;
  }
};

/// A self-check has failed. Every rank throws it alike.
class CheckFailure : public std::runtime_error {
 public:
  CheckFailure(std::int64_t step, const std::string& reason, FaultReport report = {});

  FaultReport report;
};

/// Throws CheckFailure unless the merged tally of `step` is sound.
void requireSound(const StepTally& tally, std::int64_t step, std::uint64_t atomCount);

}  // namespace comd
