// A running simulation, as the rest of the program sees it. timestep.hpp implements it once, for
// every back end.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "checks/tallies.hpp"
#include "domain/decomposition.hpp"
#include "parallel/communicator.hpp"
#include "physics/crystal.hpp"
#include "physics/integrator.hpp"
#include "physics/potential.hpp"

namespace comd {

/// The atoms at the start, and what is still to be done to them.
struct InitialState {
  std::uint64_t atomCount = 0;  // on all ranks
  std::int64_t step = 0;
  std::optional<Crystal> crystal;     // which each back end creates for itself, or else
  std::vector<AtomState> atoms;       // this rank's, inside the box and on its grid
  std::optional<double> temperature;  // K, to draw new velocities
  double displacement = 0;            // Å
};

/// It must outlive the simulation.
struct SimulationSetup {
  Communicator ranks;
  Decomposition domains;
  Potential potential;
  Precision precision = Precision::full;
  InitialState initial;
  double timeStep = 1;  // fs
  Thermostat thermostat;
  double skin = 0;  // Å
  bool overlap = true;
  bool selfHaloThroughMpi = false;
};

/// On this rank.
struct Activity {
  std::uint64_t listBuilds = 0;
  std::uint64_t migrations = 0;
};

/// Totals over all ranks at one step.
struct Measurement {
  std::int64_t step = 0;
  std::uint64_t atoms = 0;
  double potential = 0, kinetic = 0;  // eV
  double virial = 0;                  // Σ over pairs of r·dE/dr, eV
  double heat = 0;                    // eV that the thermostat has added in this run
  std::uint64_t checksum = 0;
  bool pastTable = false;  // a density has passed the end of its table at some step of this run
  bool stopWanted = false;
};

/// All ranks call `advance` and `measure` together, and on a failed check all throw CheckFailure.
class Simulation {
 public:
  /// Called before each step. If it returns true on any rank, `advance` ends within two steps.
  using Watcher = std::function<bool(std::int64_t step)>;

  virtual ~Simulation() = default;

  virtual Measurement measure() = 0;
  virtual Measurement advance(std::int64_t steps, const Watcher& watcher) = 0;

  /// This rank's atoms, or `most` of them spread evenly through its region.
  virtual std::vector<AtomRecord> atoms(std::size_t most = SIZE_MAX) = 0;
  /// Those of this rank's atoms that lie in any of the regions, without periodic images.
  virtual std::vector<AtomState> atomsWithin(std::span<const Region> regions) = 0;
  virtual Activity activity() const = 0;
};

}  // namespace comd
