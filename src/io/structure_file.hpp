// Reads extended XYZ and LAMMPS data files (atomic style). The content decides the format.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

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

struct Structure {
  /// Velocities are in Å/fs. Momenta, in amu·Å/fs, come from a file that gives no masses.
  enum class Motion { none, velocity, momentum };

  Vec3 box;  // Å
  Motion motion = Motion::none;
  std::vector<StructureType> types;  // of the whole file
  std::uint64_t atomCount = 0;       // of the whole file
  std::uint64_t idLimit = 0;         // one more than the file's largest id
  std::vector<StructureAtom> atoms;  // this reader's share
};

/// Streams the file and keeps the atoms whose id leaves the remainder `share` when divided by
/// `shares`, so that no rank holds them all. Throws InputError, naming the file and line.
Structure readStructure(const std::string& path, int share = 0, int shares = 1);
/// Likewise from a stream that can be rewound; `name` is for messages.
Structure readStructure(std::istream& stream, const std::string& name, int share = 0,
                        int shares = 1);

}  // namespace comd
