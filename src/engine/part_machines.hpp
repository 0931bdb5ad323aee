// The kernels that parts run on, as the rest of the engine sees them. Each back end compiles
// tape_kernels.hpp, gauge_kernels.hpp and trials/ apart from the time loop.
#pragma once

#include <functional>

#include "backend/backend.hpp"
#include "backend/cell_grid.hpp"
#include "checks/tallies.hpp"
#include "parts/fix_list.hpp"
#include "parts/gauges.hpp"
#include "parts/playing.hpp"
#include "parts/trial_machine.hpp"

namespace comd {

template <Backend B>
struct Engine;

class TapeMachine : public TapeReader {
 public:
  /// Plays a tape on all atoms as the step's one sweep, and so checks their forces.
  virtual void sweep(const Tape& tape, const Ending& ending) = 0;
  /// Plays one that moves no atom.
  virtual FaultReport settle(const Tape& tape, const Ending& ending) = 0;

  // Only on a back end that runs ahead, and on a lone rank.
  virtual void handOver(const ChainPilot& pilot) = 0;
  /// In a batch: queues the pilot's reading and its sweep.
  virtual void sweepByPilot(const Ending& ending) = 0;
  virtual ChainPilot takeBack() = 0;

  /// Empty books for so many fixes.
  virtual void openBooks(std::size_t accounts) = 0;
  /// Of all ranks, line by line, since the last call.
  virtual std::vector<std::int64_t> takeBooks() = 0;
  /// The same, by the kernels that know all actions: an audit adds up a second time with these.
  virtual TapeReader& secondReader() = 0;
};

/// Where the atoms were at the last rebuild. An atom's neighbours lie within two cells of its own.
struct CellSearch {
  CellBlock cells;
  const std::uint32_t *ownedStarts, *ghostStarts, *ghostOrder;
};

/// What those kernels need of the engine's others.
struct EngineCalls {
  std::function<Triangle()> virial;
  /// Gives the ghosts a column that the passes have had no need to send.
  std::function<void(Column)> refresh;
  std::function<CellSearch()> cells;
  /// Gives each ghost the word of its atom.
  std::function<void(std::uint32_t*)> tellGhosts;
  /// After atoms have changed their species: computes the forces again, and checks them.
  std::function<void()> takeUpSpecies;
};

template <Backend B>
std::unique_ptr<TapeMachine> makeTapeMachine(Engine<B>& engine, const EngineCalls& calls);
template <Backend B>
std::unique_ptr<Gauges> makeGauges(Engine<B>& engine, const EngineCalls& calls);
template <Backend B>
std::unique_ptr<TrialMachine> makeTrialMachine(Engine<B>& engine, const EngineCalls& calls);

}  // namespace comd
