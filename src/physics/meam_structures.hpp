// The crystals and molecules that MEAM takes as references, under LAMMPS's names.
#pragma once

#include <optional>
#include <string_view>

#include "physics/meam_embedding.hpp"

namespace comd {

struct ReferenceStructure {
  /// The sites of one of its two elements, and their nearest neighbours.
  struct Sublattice {
    double share;  // of all atoms
    int unlike, like;
    /// (ρ_l/a_l)² of the unlike neighbours. It is 0 where they lie evenly enough.
    ByOrder shape;
  };
  /// The second neighbours, which are of an atom's own element.
  struct Shell {
    int count = 0;
    double ratio = 1;   // of their distance to the nearest's
    int screeners = 0;  // atoms that stand between, all on one ellipse
    double c = 4 / (ratio * ratio) - 1;
  };

  std::array<Sublattice, 2> sites;
  Shell second;
  double nearest = 0;  // distance over the lattice constant; 0 if it is no element's structure

  int neighbors() const {
    return std::max(sites[0].unlike + sites[0].like, sites[1].unlike + sites[1].like);
  }
};

inline constexpr const char* referenceNames =
    "fcc, bcc, hcp, sc, dia, dia3, dim, lin, zig, tri, ch4, b1, b2, l12 and c11";

/// The `angle` of a bent molecule or chain is in degrees.
std::optional<ReferenceStructure> referenceStructure(std::string_view name, double angle = 180);

}  // namespace comd
