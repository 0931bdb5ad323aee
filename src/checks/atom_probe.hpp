// How the host looks at a running simulation's atoms, on this rank.
#pragma once

#include <span>
#include <vector>

#include "checks/plain_readings.hpp"
#include "domain/decomposition.hpp"
#include "physics/atoms.hpp"
#include "physics/space.hpp"
#include "physics/steering.hpp"
#include "support/hash.hpp"

namespace comd {

/// Atoms drawn by a hash of their ids, so that it does not matter which rank holds them, or where.
struct Sample {
  std::uint64_t draw = 0;  // another number gives other atoms
  std::uint64_t threshold = UINT64_MAX;

  Sample() = default;
  /// About `size` of `atoms`.
  Sample(std::uint64_t draw, double size, std::uint64_t atoms) : draw(scramble(~draw)) {
    const double share = size / static_cast<double>(atoms);
    if (share < 1) threshold = static_cast<std::uint64_t>(share * 0x1p64);
  }

  /// A smaller sample of the same draw has the atoms with the lowest tickets.
  COMD_INLINE std::uint64_t ticket(std::uint64_t id) const { return scramble(id ^ draw); }
  COMD_INLINE bool has(std::uint64_t id) const { return ticket(id) <= threshold; }
};

/// Where a run stands, between two steps.
struct StepStatus {
  std::int64_t step = 0;        // whose positions and forces the atoms hold
  bool kickOwed = false;        // the velocities lack this step's second half kick
  bool measured = false;        // the results hold more than the force
  bool hasStress = false;       // they hold the stress
  bool listsAreOldest = false;  // the next step will rebuild them
  bool wide = false;            // the sums are
  TimeOrigin clock;
  Box box;
  StepPlan plan;  // of the step that led here
  Vec3 corner;

  Space space() const { return {box, corner}; }
};

/// All that a pass or a gauge reads of a neighbour. An audit brings thousands to the host while a
/// GPU waits.
struct NearbyAtom {
  std::uint64_t id;
  Vec3 position;
  std::uint32_t species, groups;
};

class FixList;
class TapeReader;

class AtomProbe {
 public:
  virtual ~AtomProbe() = default;

  virtual StepStatus status() const = 0;
  /// As they were when the lists were built, in the box of that time.
  virtual const Decomposition& domains() const = 0;
  /// Null in a stage that has none.
  virtual const FixList* fixes() const = 0;
  virtual std::vector<AtomRecord> atoms() = 0;
  virtual std::vector<AtomRecord> atomsIn(const Sample& sample) = 0;
  /// Those within `distance` of any of the regions, without periodic images.
  virtual std::vector<NearbyAtom> atomsNear(std::span<const Region> regions, double distance) = 0;

  // Over the atoms of all ranks, which call these together.

  /// Since the lists were built, in Å.
  virtual double longestTravel() = 0;
  virtual Motion addUp(const PlainMotion& add) = 0;
  /// It runs the stress pass, unless that has run.
  virtual TensorSum addUp(const PlainStress& add) = 0;
  virtual TapeReader& tapeReader() = 0;
};

}  // namespace comd
