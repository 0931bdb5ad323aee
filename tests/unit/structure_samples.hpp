#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "formats/structure_file.hpp"

namespace comd::samples {

inline const std::string xyz = R"(3
Lattice="4 0 0 0 5 0 0 0 6" Properties=species:S:1:pos:R:3:velo:R:3 pbc="T T T"
Ni 0.5 1.5 2.5 1000 2000 -4000
Cu 1 2 3 0 0 0
Ni -1 7 2 0 500 0
)";

inline const std::string data = R"(LAMMPS data file via write_data, timestep = 0, units = metal

3 atoms
2 atom types

-1 3 xlo xhi
0 5 ylo yhi
2 8 zlo zhi

Masses

1 58.69 # Ni
2 63.55 # Cu

Atoms # atomic

7 1 0.5 1.5 2.5 0 0 0
2 2 1 2 3 0 -1 0
3 1 -1 7 2 0 0 0

Velocities

3 0 500 0
7 1000 2000 -4000
2 0 0 0
)";

/// Frames of extended XYZ as a kill, a full disk or an editor leaves them.
inline std::vector<std::string> damagedFrames() {
  const std::string head = "2\nLattice=\"4 0 0 0 5 0 0 0 6\"\n";
  return {head,
          head + "Cu 0 0 0\n",
          head + "Cu 0 0 0\nCu 1 nan\n",
          head + "Cu 0 0 0\nCu 1 1 1\nCu 2 2 2\n",
          head + std::string(40, '\0') + "\n",
          "2\nLattice=\"4 0 0\n",
          "2\n",
          "x" + head + "Cu 0 0 0\nCu 1 1 1\n"};
}

inline std::string elements(const Structure& structure) {
  std::string names;
  for (const StructureType& type : structure.types) names += type.element + ";";
  return names;
}

inline bool same(const Structure& a, const Structure& b) {
  const auto sameAtom = [](const StructureAtom& p, const StructureAtom& q) {
    return p.id == q.id && p.type == q.type && p.position == q.position && p.motion == q.motion &&
           p.held == q.held;
  };
  return a.cell == b.cell && a.periodic == b.periodic && a.velocityUnit == b.velocityUnit &&
         a.motion == b.motion && elements(a) == elements(b) &&
         std::ranges::equal(a.atoms, b.atoms, sameAtom);
}

}  // namespace comd::samples
