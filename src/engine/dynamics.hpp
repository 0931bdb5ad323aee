// Atoms on the move, on any back end and by any method. time_loop.hpp and minimizer.hpp
// implement it.
#pragma once

#include "checks/atom_probe.hpp"
#include "checks/tallies.hpp"
#include "physics/descent.hpp"

namespace comd {

/// On this rank.
struct Activity {
  std::uint64_t listBuilds = 0;
  std::uint64_t migrations = 0;
  std::uint64_t halfHaloBuilds = 0;  // among `listBuilds`
};

/// All ranks make these calls together, and on a failed check all throw CheckFailure.
class Dynamics : public AtomProbe {
 public:
  /// Only a `measured` step sums the energies. Returns whether any rank wishes to stop.
  virtual bool takeStep(bool measured, bool wishToStop) = 0;
  /// Takes from one to `most` steps that are not measured: as many as the back end can take by
  /// itself. It ends early when the lists are oldest, or when any rank wishes to stop, and says so.
  virtual bool takeSteps(std::int64_t most, bool wishToStop) = 0;
  /// At the start, or after a measured step.
  virtual Measurement measure() = 0;
  /// dE/dstrain in eV, after `measure`. It leaves each atom's share with the atom.
  virtual Triangle virialTensor() = 0;
  /// In place of a step, on one rank: puts each atom at `positions[id]` in `box`, and computes the
  /// forces there. The box must have the grid and the periodic axes of the last.
  virtual void jumpTo(const Box& box, std::span<const Vec3> positions) = 0;
  virtual Activity activity() const = 0;
  /// All that a restart needs of this rank's atoms.
  virtual std::vector<AtomState> savedAtoms() = 0;
  /// Of a minimisation.
  virtual std::optional<Descent> descent() const { return {}; }
};

}  // namespace comd
