// What the kernels of Monte Carlo share. rounds.hpp says how they go together.
#pragma once

#include "engine/cell_neighbors.hpp"
#include "parts/trial_machine.hpp"
#include "physics/environment.hpp"

namespace comd {

/// The threads that share a marked site, and that work on atoms in step: a GPU's warp, or one.
template <Backend B>
inline constexpr int trialLanes = B::runLength > 1 ? 1 : 32;

/// The trial that an atom or a ghost is in, and the species that it would get.
struct Mark {
  std::uint32_t word = 0;  // 0 for none

  COMD_INLINE static Mark of(const Proposal& p) { return {(p.trial + 1) << 8 | p.species}; }
  COMD_INLINE explicit operator bool() const { return word != 0; }
  /// Without one, it is later than any.
  COMD_INLINE std::uint32_t trial() const { return (word >> 8) - 1; }
  COMD_INLINE std::uint8_t species() const { return static_cast<std::uint8_t>(word); }
};

/// What a round takes a trial's outcome to be.
struct Guess {
  bool isAccepted;
  bool isNew;  // the round before took it to be the other

  /// All ones if it is accepted. A branch on that would be as hard to foresee as a coin.
  COMD_INLINE std::uint64_t mask() const { return -std::uint64_t{isAccepted}; }
};

struct SiteInCell {
  std::uint32_t index, cell;
};

/// What all these kernels start from.
struct TrialScene {
  AtomView atoms;
  std::uint32_t owned;
  CellSearch search;
  double radius;  // Å; a little past the range, and within the margin that the cells have
  Mark* marks;
  const Guess* guesses;
  bool isOneThread;  // which needs no atomics; they would hold up all its work before them

  /// Calls `take(j)` for a site's neighbours, or for one lane's share of them. Only own atoms count
  /// for a ghost.
  template <class Take>
  COMD_INLINE void findNeighbors(const SiteInCell& site, const Take& take, int lane = 0,
                                 int lanes = 1) const {
    const TripleArrays<double> position = atoms.position;
    const Vec3 centre = position[site.index];
    const double limit = radius * radius;
    // It tests many before it takes any, so that a CPU can do so in vectors.
    const auto look = [&](std::size_t first, std::size_t end, const auto& atomAt) {
      for (; first < end; first += 32) {
        const std::uint64_t length = lesser<std::size_t>(32, end - first);
        std::uint64_t near = 0;
        for (std::uint64_t k = 0; k < length; ++k) {
          const Vec3 separation = position[atomAt(first + k)] - centre;
          near |= std::uint64_t{dot(separation, separation) < limit} << k;
        }
        for (; near != 0; near &= near - 1) {
          const std::uint32_t j = atomAt(first + lowestBit(near));
          if (j != site.index) take(j);
        }
      }
    };
    forEachRowAround(search, site.cell, site.index < owned, look, lane, lanes);
  }

  /// While a trial is being tried.
  COMD_INLINE bool hasChanged(std::uint32_t i, std::uint32_t trial) const {
    const std::uint32_t own = marks[i].trial();
    return own == trial || (own < trial && guesses[own].isAccepted);
  }
  COMD_INLINE std::uint8_t speciesOf(std::uint32_t i, std::uint32_t trial) const {
    return hasChanged(i, trial) ? marks[i].species() : atoms.species[i];
  }
};

/// A kernel that finds its rows too few does nothing that matters, and runs again with more.
struct TrialFindings {
  int rowsNeeded = 0;

  COMD_INLINE void merge(const TrialFindings& other) {
    rowsNeeded = greater(rowsNeeded, other.rowsNeeded);
  }
};

}  // namespace comd
