// From a Config to what is simulated: the potential, the box and the atoms. All ranks call these
// functions together, and on bad input all throw InputError.
#pragma once

#include <functional>
#include <string>

#include "checks/atom_names.hpp"
#include "domain/run_setup.hpp"
#include "formats/bundled_figures.hpp"
#include "formats/settings.hpp"
#include "physics/orientation.hpp"
#include "setup/config.hpp"

namespace comd {

/// See job_identity.hpp.
using JobIdentity = std::map<std::string, std::string>;

/// Describing a system takes little memory, so a job that cannot fit is refused in time.
struct System {
  Settings settings;
  Potential potential;
  std::string potentialSource;  // the file, in words
  std::string atomSource;       // the crystal or file, in words
  /// Where the potential was read from, or looked for before a built-in one was taken.
  std::vector<std::string> potentialFiles;
  std::vector<std::string> warnings;  // about the input, the same on every rank
  AtomNames atomNames;
  Box box;  // at the start
  Orientation orientation;
  Vec3 filledSize;                  // the box without added vacuum, Å
  double atomCount = 0;             // it may be absurd
  std::int64_t steps = 0;           // that are planned
  std::vector<std::string> frozen;  // the layers whose atoms are held
  MethodSettings saved;             // in the checkpoint
  JobIdentity job;
  std::optional<BundledFigures> expected;  // of a default run
  double skin = 0;                         // Å
  InitialState initial;                    // without its atoms
  /// Where there is no crystal: this rank's share of the atoms, from anywhere in the box.
  std::function<std::vector<AtomState>()> loadAtoms;

  double reach() const;
  /// Within the list radius, on average.
  double neighborsPerAtom() const;
  /// Sets the box: `filled`, with half the vacuum below it and half above.
  void enclose(const Triangle& filled, double vacuum, const Axes& periodic);
};

/// `what` names the box in the message.
void requireThickEnough(const Box& box, const std::string& what);

System describeSystem(const Config& config, const Communicator& ranks);

/// Loads the atoms, cuts the box among the ranks, and sends each atom to its owner.
RunSetup makeSetup(const Config& config, System& system, const Communicator& ranks,
                   const Int3& grid);

}  // namespace comd
