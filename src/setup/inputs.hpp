// What a simulation is made from, as far as that is in memory. What is here is never read again, so
// its file may change or go.
#pragma once

#include <memory>

#include "formats/checkpoint.hpp"
#include "formats/structure_file.hpp"
#include "physics/potential.hpp"
#include "setup/potential_files.hpp"

namespace comd {

/// In messages, the name of a structure that is no file.
inline constexpr const char* callersAtoms = "the Atoms object";

struct Inputs {
  /// Else a structure, a checkpoint and the potential's text are dropped once they have served.
  bool keepsAll = false;
  std::shared_ptr<const Structure> structure;    // this rank's share
  std::shared_ptr<const SavedState> checkpoint;  // likewise
  std::shared_ptr<const PotentialFiles> potential;
  std::optional<Potential> lastPotential;  // that was made from it
};

}  // namespace comd
