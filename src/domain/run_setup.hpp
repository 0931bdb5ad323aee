// All that the ranks need to begin a stage.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "domain/decomposition.hpp"
#include "parallel/communicator.hpp"
#include "physics/crystal.hpp"
#include "physics/descent.hpp"
#include "physics/orientation.hpp"
#include "physics/potential.hpp"
#include "physics/space.hpp"
#include "physics/steering.hpp"

namespace comd {

/// The atoms at the start of a stage, and what is still to be done to them.
struct InitialState {
  std::uint64_t atomCount = 0;  // on all ranks
  std::int64_t step = 0;
  std::optional<Crystal> crystal;  // which each back end creates for itself
  std::vector<AtomState> atoms;    // this rank's, inside the box and on its grid

  /// The atoms of the stage before stay on the back end, and `atoms` join them.
  bool keepsAtoms = false;
  std::vector<std::uint64_t> removed;     // the ids of those that go, in order
  Freeze freeze;                          // for those that stay, by their unwrapped positions
  std::optional<std::uint64_t> checksum;  // that the first row must have, if the host knows it

  std::optional<double> temperature;  // K, to draw new velocities
  double displacement = 0;            // Å
  TimeOrigin clock;
  Triple<std::uint64_t> held;       // the atoms that are, along each axis
  std::optional<Descent> descent;   // of a minimisation that goes on
  BarostatLag lag;                  // of a strain that goes on
  bool removesRigidMotion = false;  // from the velocities
  bool hasOrigins = false;          // else displacements count from this state

  Vec3 corner;             // of the box: see Space
  Outline outline;         // that the fixes start from
  bool fixesGoOn = false;  // nothing has changed for them since the last row

  DegreesOfFreedom dof() const {
    return {atomCount, {atomCount - held.x, atomCount - held.y, atomCount - held.z}};
  }
};

/// It must outlive whatever is made from it, and changes only between two stages.
struct RunSetup {
  Communicator ranks;
  Decomposition domains;  // at the start
  Potential potential;
  Settings settings;
  InitialState initial;
  double skin = 0;  // Å
  Orientation orientation;

  ColumnSet columns() const { return stateColumns(settings, initial.dof().holdsAny()); }
};

}  // namespace comd
