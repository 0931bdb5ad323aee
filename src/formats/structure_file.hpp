// Reads extended XYZ and LAMMPS data files (atomic style). The content decides the format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/text_scanner.hpp"
#include "support/vec3.hpp"

namespace comd {

struct StructureAtom {
  std::uint64_t id = 0;    // from 0: the place in an XYZ file, or the LAMMPS id less one
  std::uint64_t line = 0;  // where the file defines it
  int type = 0;            // index into Structure::types
  Vec3 position;           // Å from the box's lower corner; may lie outside the box
  Vec3 motion;             // see Structure::Motion
};

struct StructureType {
  std::string element;     // empty if the file does not name it
  std::uint64_t line = 0;  // where the file first uses or names it; 0 if it does neither
};

struct StructureTypes : std::vector<StructureType> {
  static constexpr std::int64_t most = 1000;

  bool byName = false;  // whether they are numbered as they first appear, and not by the file

  /// Adds the types of a later part of the file `name`, and returns their numbers here.
  std::vector<int> merge(const StructureTypes& later, const std::string& name);
};

/// The box and atom count are those of the whole file, and the rest may be of one share of it.
struct Structure {
  /// Velocities are in Å/fs. Momenta, in amu·Å/fs, come from a file that gives no masses.
  enum class Motion { none, velocity, momentum };

  Vec3 box;  // Å
  Motion motion = Motion::none;
  StructureTypes types;
  std::uint64_t atomCount = 0;
  bool hasOwnIds = false;     // the file gives them, so `settleIds` must follow
  std::uint64_t idLimit = 0;  // one more than the largest id
  std::vector<StructureAtom> atoms;
  std::vector<StructureAtom> velocities;  // that have lines of their own, until `settleIds`
};

/// Reads all that is common, and one share of the lines of atoms. Throws LineError.
Structure readStructure(TextScanner& scanner, Share share);

/// For a share of the ids: refuses repeats, and gives each atom its velocity. The atoms and the
/// velocities must be sorted by id and line.
void settleIds(Structure& structure, const std::string& name, Share share);

}  // namespace comd
