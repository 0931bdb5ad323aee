// Atoms on the move, on any back end and by any method. All ranks make these calls together, and on
// a failed check all throw CheckFailure.
#pragma once

#include <memory>

#include "backend/pair_engine.hpp"
#include "checks/atom_probe.hpp"
#include "checks/tallies.hpp"
#include "physics/descent.hpp"
#include "physics/orientation.hpp"

namespace comd {

class Gauges;
class TrialMachine;

/// On this rank.
struct Activity {
  std::uint64_t listBuilds = 0;
  std::uint64_t migrations = 0;
  std::uint64_t halfHaloBuilds = 0;  // among `listBuilds`
};

/// Of all atoms, if some layers were frozen.
struct Census {
  std::uint64_t inLayers = 0;
  Triple<std::uint64_t> held;  // along each axis
  std::uint64_t idLimit = 0;   // one more than the largest id
  Bounds places;               // by which the layers go

  COMD_INLINE void merge(const Census& other) {
    inLayers += other.inLayers;
    held = held + other.held;
    idLimit = greater(idLimit, other.idLimit);
    places.merge(other.places);
  }
};

/// Takes the steps of one stage: see time_loop.hpp and minimizer.hpp.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Only a `measured` step sums the energies. Returns whether any rank wishes to stop.
  virtual bool takeStep(bool measured, bool wishToStop) = 0;
  /// Takes from one to `most` steps that are not measured: as many as the back end can take by
  /// itself. It ends early when the lists are oldest, or when any rank wishes to stop, and says so.
  virtual bool takeSteps(std::int64_t most, bool wishToStop) = 0;
  /// At the start, or after a measured step.
  virtual Measurement measure() = 0;
  /// After a row, if atoms have changed their elements since. Another row must follow.
  virtual void takeUpForces() {}
  /// Of a minimisation.
  virtual std::optional<Descent> descent() const { return {}; }
  virtual const FixList* fixes() const { return nullptr; }
};

class Dynamics : public AtomProbe {
 public:
  /// Does what the RunSetup now says, and has the forces ready. `engine` is null if the tables
  /// of the stage before still serve.
  virtual void beginStage(std::unique_ptr<PairEngine> engine) = 0;
  virtual Stepper& stepper() = 0;
  virtual Gauges& gauges() = 0;
  virtual TrialMachine& trials() = 0;
  /// dE/dstrain in eV, after a measured step. It leaves each atom's share with the atom.
  virtual Triangle virialTensor() = 0;
  /// In place of a step, on one rank: puts each atom at `positions[id]` in `box`, makes it of
  /// `species[id]` unless there are none, and computes the forces there. The box must have the grid
  /// and the periodic axes of the last.
  virtual void jumpTo(const Box& box, std::span<const Vec3> positions,
                      std::span<const std::uint8_t> species) = 0;
  virtual Activity activity() const = 0;
  /// All that a restart needs of this rank's atoms.
  virtual std::vector<AtomState> states() = 0;
  /// Those of this rank's that have one of the ids, which must be in order.
  virtual std::vector<AtomState> atomsWith(std::span<const std::uint64_t> ids) = 0;
  virtual Census census(const Freeze& freeze) = 0;
};

}  // namespace comd
