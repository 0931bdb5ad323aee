// One rank's part of the box: its atoms, ghosts, cells, tiles and lists, and the forces on them.
#pragma once

#include "domain/halo.hpp"
#include "domain/list_schedule.hpp"
#include "domain/migration.hpp"
#include "domain/tiles.hpp"
#include "simulation.hpp"

namespace comd {

template <class Machine>
class Subdomain {
 public:
  Subdomain(Machine& machine, const SimulationSetup& setup, std::unique_ptr<PairEngine> engine)
      : store(machine),
        machine_(machine),
        setup_(setup),
        engine_(std::move(engine)),
        reach_(setup.domains.box().snap(ListSchedule::reach(setup.potential.cutoff, setup.skin))),
        halo_(machine, store, setup.ranks, setup.selfHaloThroughMpi),
        tiles_(machine, remoteAxes(setup), setup.overlap),
        cellStarts_(machine),
        migrants_(machine) {}

  AtomStore store;
  Activity activity;

  /// False once the atoms are too crowded for lists, after which no forces are computed.
  bool listed() const { return listed_; }

  void rebuild() {
    const auto timer = machine_.timers.time(Timer::redistribute);
    const Decomposition& domains = setup_.domains;
    const int rank = setup_.ranks.rank();
    const std::size_t leavers = migrate(machine_, store, setup_.ranks, domains, migrants_);
    const CellGrid grid(domains.region(rank), reach_, store.owned() - leavers);
    sortAtoms(machine_, store, domains.box(), grid, leavers, cellStarts_);
    {
      const auto haloTimer = machine_.timers.time(Timer::atomHalo);
      halo_.choose(planHaloLinks(domains, rank, grid, reach_), grid, cellStarts_.data());
      halo_.template exchange<PositionCargo>();
      if (setup_.potential.elements.size() > 1) halo_.template exchange<SpeciesCargo>();
    }
    const auto listTimer = machine_.timers.time(Timer::neighborList);
    listed_ = tiles_.build(store, halo_.ghosts(), grid, cellStarts_.data(), reach_, *engine_) &&
              engine_->buildLists(tiles_.view(), store.view());
    store.voidReceipts();
    ghostsAreFresh_ = true;
    activity.listBuilds += 1;
    activity.migrations += leavers;
  }

  void computeForces(std::int64_t step, bool measure) {
    machine_.timers.count(Timer::force);
    const bool embeds = setup_.potential.embeds;
    const PassRequest first{embeds ? PassKind::density : PassKind::force, measure, step};
    if (std::exchange(ghostsAreFresh_, false)) {
      run(first, {0, tiles_.view().count});
    } else {
      machine_.timers.count(Timer::redistribute);
      exchangeAndRun<PositionCargo>(first, Timer::redistribute, Timer::atomHalo);
    }
    if (embeds) {
      exchangeAndRun<SlopeCargo>({PassKind::force, measure, step}, Timer::force, Timer::eamHalo);
    }
  }

 private:
  static Triple<bool> remoteAxes(const SimulationSetup& setup) {
    Triple<bool> remote;
    for (int axis = 0; axis < 3; ++axis) {
      remote[axis] = setup.selfHaloThroughMpi || setup.domains.grid()[axis] > 1;
    }
    return remote;
  }

  void run(const PassRequest& request, TileRange range) {
    if (!listed_ || range.first == range.end) return;
    const auto timer = machine_.timers.resume(Timer::force);
    engine_->run(request, range, tiles_.view(), store.view());
  }

  /// The interior tiles are computed while the halo is under way.
  template <class Cargo>
  void exchangeAndRun(const PassRequest& request, Timer outer, Timer inner) {
    const int interior = setup_.overlap ? tiles_.view().interiorCount : 0;
    {
      const auto outerTimer = machine_.timers.resume(outer);
      const auto innerTimer = machine_.timers.time(inner);
      halo_.template begin<Cargo>();
    }
    run(request, {0, interior});
    if (halo_.hasMessages()) {
      const auto outerTimer = machine_.timers.resume(outer);
      const auto innerTimer = machine_.timers.resume(inner);
      halo_.template finish<Cargo>();
    }
    run(request, {interior, tiles_.view().count});
  }

  Machine& machine_;
  const SimulationSetup& setup_;
  std::unique_ptr<PairEngine> engine_;
  double reach_;
  Halo<Machine> halo_;
  Tiles<Machine> tiles_;
  Buffer<std::uint32_t> cellStarts_;
  Buffer<AtomState> migrants_;
  bool listed_ = false;
  bool ghostsAreFresh_ = false;
};

}  // namespace comd
