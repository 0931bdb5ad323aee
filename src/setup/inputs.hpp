// What a simulation is made from, as far as that is in memory. What is here is never read again, so
// its file may change or go.
#pragma once

#include <memory>

#include "formats/checkpoint.hpp"
#include "formats/potential_file.hpp"
#include "formats/structure_file.hpp"
#include "physics/potential.hpp"

namespace comd {

/// In messages, the name of a structure that is no file.
inline constexpr const char* callersAtoms = "the Atoms object";

struct PotentialFiles {
  std::vector<PotentialText> files;
  std::optional<EamData> data;  // of all their elements, unless they are MEAM's

  /// Throws InputError.
  explicit PotentialFiles(std::vector<PotentialText> texts, bool areMeam = false);
};

struct Inputs {
  /// Else a structure, a checkpoint and the potential's text are dropped once they have served.
  bool keepsAll = false;
  std::shared_ptr<const Structure> structure;    // this rank's share
  std::shared_ptr<const SavedState> checkpoint;  // likewise
  std::shared_ptr<const PotentialFiles> potential;
  std::optional<Potential> lastPotential;  // that was made from it
};

}  // namespace comd
