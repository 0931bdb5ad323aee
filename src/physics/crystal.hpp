// A block of a perfect crystal, or of a random solution on its sites.
#pragma once

#include <array>
#include <cstdint>

#include "physics/atoms.hpp"
#include "physics/random.hpp"
#include "settings/choices.hpp"

namespace comd {

struct Crystal {
  Lattice lattice;
  Int3 cells;
  Vec3 cellSize;  // Å
  Vec3 origin;
  int basisSize = 0;
  std::array<Vec3, 4> basis;  // in cell edges; clear of the faces, as in CoMD
  /// Species s takes the shuffled sites from speciesEnd[s − 1] up to speciesEnd[s], so the
  /// composition is exact.
  BySpecies<std::uint64_t> speciesEnd{};
  std::uint64_t seed = 0;  // of that shuffle

  Crystal(Lattice lattice, double constant, const Int3& cellCounts)
      : lattice(lattice), cells(cellCounts), cellSize{constant, constant, constant}, basisSize(4) {
    if (lattice == Lattice::fcc) {
      basis = {{{0.25, 0.25, 0.25}, {0.25, 0.75, 0.75}, {0.75, 0.25, 0.75}, {0.75, 0.75, 0.25}}};
    } else if (lattice == Lattice::bcc) {
      basisSize = 2;
      basis = {{{0.25, 0.25, 0.25}, {0.75, 0.75, 0.75}}};
    } else {  // the orthorhombic cell of hcp, with the ideal c/a
      cellSize = {constant, constant * std::sqrt(3.0), constant * std::sqrt(8.0 / 3)};
      basis = {{{0.25, 1.0 / 12, 0.25},
                {0.75, 7.0 / 12, 0.25},
                {0.75, 3.0 / 12, 0.75},
                {0.25, 9.0 / 12, 0.75}}};
    }
    speciesEnd.fill(siteCount());
  }

  COMD_INLINE std::uint64_t siteCount() const { return product<std::uint64_t>(cells) * basisSize; }
  Vec3 size() const { return {cells.x * cellSize.x, cells.y * cellSize.y, cells.z * cellSize.z}; }

  /// The atom at rest on one site, with CoMD's id.
  COMD_INLINE AtomState site(const Int3& cell, int member) const {
    AtomState atom;
    atom.id = member + basisSize * (cell.z + cells.z * (cell.y + std::uint64_t(cells.y) * cell.x));
    for (int axis = 0; axis < 3; ++axis) {
      atom.position[axis] = (cell[axis] + basis[member][axis]) * cellSize[axis] + origin[axis];
    }
    if (speciesEnd[0] < siteCount()) {
      const std::uint64_t place = shuffled(atom.id, siteCount(), seed);
      while (place >= speciesEnd[atom.species]) ++atom.species;
    }
    return atom;
  }
};

}  // namespace comd
