// All that the ranks need to start a run.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "domain/decomposition.hpp"
#include "parallel/communicator.hpp"
#include "physics/crystal.hpp"
#include "physics/descent.hpp"
#include "physics/potential.hpp"
#include "physics/steering.hpp"

namespace comd {

/// The atoms at the start, and what is still to be done to them.
struct InitialState {
  std::uint64_t atomCount = 0;  // on all ranks
  std::int64_t step = 0;
  std::optional<Crystal> crystal;     // which each back end creates for itself, or else
  std::vector<AtomState> atoms;       // this rank's, inside the box and on its grid
  std::optional<double> temperature;  // K, to draw new velocities
  double displacement = 0;            // Å
  TimeOrigin clock;
  Triple<std::uint64_t> held;       // the atoms that are, along each axis
  std::optional<Descent> descent;   // of a minimisation that goes on
  BarostatLag lag;                  // of a strain that goes on
  bool removesRigidMotion = false;  // the rigid motion is taken out of the velocities
  bool hasOrigins = false;          // else displacements count from this state

  DegreesOfFreedom dof() const {
    return {atomCount, {atomCount - held.x, atomCount - held.y, atomCount - held.z}};
  }
};

/// It must outlive whatever is made from it.
struct RunSetup {
  Communicator ranks;
  Decomposition domains;  // at the start
  Potential potential;
  Precision precision = Precision::fp64;
  InitialState initial;
  MethodSettings method;
  double skin = 0;  // Å
  bool overlap = true;
  bool selfHaloThroughMpi = false;
  bool stress = false;  // rows have the pressure tensor
  Convention convention = Convention::lammps;
  bool trails = false;  // the atoms keep them
  bool msd = false;     // rows have each element's mean-square displacement
};

}  // namespace comd
