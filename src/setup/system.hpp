// From a Config to what is simulated: the potential, the box and the atoms. All ranks call these
// functions together, and on bad input all throw InputError.
#pragma once

#include <functional>
#include <string>

#include "checks/atom_names.hpp"
#include "domain/run_setup.hpp"
#include "formats/bundled_figures.hpp"
#include "physics/orientation.hpp"
#include "settings/config.hpp"
#include "setup/inputs.hpp"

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
  Vec3 filledSize;                         // the box without added vacuum, Å
  bool keysNoise = false;                  // by the first state: see Settings::stateKey
  double atomCount = 0;                    // it may be absurd
  std::int64_t steps = 0;                  // that are planned
  std::vector<std::string> frozen;         // the layers whose atoms are held
  std::optional<CheckpointHeader> before;  // where the checkpoint or the stage before ended
  bool replacesAtoms = false;              // of the stage before
  Names newParts;                          // that this stage adds
  JobIdentity job;                         // of a first stage
  std::optional<BundledFigures> expected;  // of a default run
  double skin = 0;                         // Å
  InitialState initial;                    // without its atoms
  /// Unless they are a crystal or those of the stage before: this rank's share of the atoms, from
  /// anywhere in the box.
  std::function<std::vector<AtomState>()> loadAtoms;

  /// The settings that this stage follows.
  const Settings& earlier() const;
  bool keepsBox() const { return before && !replacesAtoms && box == before->box; }
  double reach() const;
  /// Within the list radius, on average.
  double neighborsPerAtom() const;
  /// Sets the box: `filled`, with half the vacuum below it and half above.
  void enclose(const Triangle& filled, double vacuum, const Axes& periodic);
};

/// `what` names the box in the message.
void requireThickEnough(const Box& box, const std::string& what);

/// Of a first stage.
System describeSystem(const Config& config, Inputs& inputs, const Communicator& ranks);
/// Of a stage that follows `before`: with `inputs.structure` as its atoms if there is one, and else
/// with the same atoms, to which `edit` may yet do something.
System describeNext(const CheckpointHeader& before, const Config& config, Inputs& inputs,
                    const Communicator& ranks, const std::function<void(System&)>& edit = {});

/// Loads any new atoms, cuts the box among the ranks, and sends each atom to its owner.
RunSetup makeSetup(System& system, const Communicator& ranks, const Int3& grid);

}  // namespace comd
