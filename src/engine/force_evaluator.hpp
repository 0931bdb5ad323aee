// Gives a rank's atoms their forces. Migration, cells, ghosts, tiles and lists are all hidden here.
#pragma once

#include "domain/cell_layout.hpp"
#include "domain/halo.hpp"
#include "domain/list_schedule.hpp"
#include "domain/migration.hpp"
#include "domain/run_setup.hpp"
#include "domain/tiles.hpp"
#include "engine/dynamics.hpp"
#include "engine/state.hpp"

namespace comd {

template <Backend B>
class ForceEvaluator {
 public:
  ForceEvaluator(B& backend, State& state, const RunSetup& setup,
                 std::unique_ptr<PairEngine> engine)
      : backend_(backend),
        state_(state),
        setup_(setup),
        engine_(std::move(engine)),
        reach_(state.box.snap(ListSchedule::reach(setup.potential.cutoff, setup.skin))),
        schedule_(setup.skin),
        migration_(backend),
        cells_(backend),
        halo_(backend, state.atoms, setup.ranks, setup.selfHaloThroughMpi),
        tiles_(backend, remoteAxes(setup), setup.overlap),
        cellStarts_(backend) {}

  /// For atoms that have just been made, anywhere in the box.
  void computeFirst() {
    rebuildLists();
    runPasses(true);
    activity_.migrations = 0;  // settling in is not migration
  }

  /// After the atoms have moved. `confirm` must follow: see ListSchedule.
  void compute(bool measured) {
    rebuilt_ = schedule_.expectsExpiry();
    if (rebuilt_) rebuildLists();
    runPasses(measured);
  }

  /// Takes the longest move of any atom since the lists before were built, in Å. If they had run
  /// out unforeseen, it computes the forces again.
  void confirm(double farthest) {
    schedule_.observe(farthest);
    if (!rebuilt_ && schedule_.expired()) {
      rebuildLists();
      runPasses(measured_);
    }
    if (rebuilt_ || schedule_.expired()) schedule_.restart();
  }

  bool measured() const { return measured_; }
  bool listsAreOldest() const { return schedule_.expectsExpiry(); }
  /// Once the atoms are too crowded for lists, no forces are computed.
  FaultReport fault() const { return FaultReport(listed_ ? Fault::none : Fault::crowded); }
  const Activity& activity() const { return activity_; }

 private:
  void rebuildLists() {
    const auto timer = backend_.timers.time(Timer::redistribute);
    const Decomposition& domains = setup_.domains;
    const int rank = setup_.ranks.rank();
    AtomStore& store = state_.atoms;
    const std::size_t leavers = migration_.migrate(store, setup_.ranks, domains);
    cells_.choose(domains.region(rank), reach_, state_.box, store.view().position, store.owned());
    const CellGrid& grid = cells_.onBackend;
    sortAtoms(backend_, store, state_.box, grid, leavers, cellStarts_);
    {
      const auto haloTimer = backend_.timers.time(Timer::atomHalo);
      halo_.choose(planHaloLinks(domains, rank, cells_.onHost, reach_), grid, cellStarts_.data());
      halo_.template exchange<PositionPayload>();
      if (setup_.potential.elements.size() > 1) halo_.template exchange<SpeciesPayload>();
    }
    const auto listTimer = backend_.timers.time(Timer::neighborList);
    listed_ = tiles_.build(store, halo_.ghosts(), grid, cellStarts_.data(), reach_, *engine_) &&
              engine_->buildLists(tiles_.view(), store.view());
    store.voidReceipts();
    ghostsAreFresh_ = true;
    activity_.listBuilds += 1;
    activity_.migrations += leavers;
  }

  /// Ghosts get their positions, and the density pass leaves F'(ρ) with each atom. Ghosts get F',
  /// and the force pass runs. A pair potential needs only the positions and the force pass.
  void runPasses(bool measured) {
    backend_.timers.count(Timer::force);
    measured_ = measured;
    const bool embeds = setup_.potential.embeds;
    const PassRequest density{PassKind::density, measured, state_.step};
    const PassRequest force{PassKind::force, measured, state_.step};
    if (std::exchange(ghostsAreFresh_, false)) {
      run(embeds ? density : force, {0, tiles_.view().count});
    } else {
      backend_.timers.count(Timer::redistribute);
      exchangeAndRun<PositionPayload>(embeds ? density : force, Timer::redistribute,
                                      Timer::atomHalo);
    }
    if (embeds) exchangeAndRun<DerivativePayload>(force, Timer::force, Timer::eamHalo);
  }

  static Triple<bool> remoteAxes(const RunSetup& setup) {
    Triple<bool> remote;
    for (int axis = 0; axis < 3; ++axis) {
      remote[axis] = setup.selfHaloThroughMpi || setup.domains.grid()[axis] > 1;
    }
    return remote;
  }

  void run(const PassRequest& request, TileRange range) {
    if (!listed_ || range.first == range.end) return;
    const auto timer = backend_.timers.resume(Timer::force);
    engine_->run(request, range, tiles_.view(), state_.atoms.view());
  }

  /// The interior tiles are computed while the halo is under way.
  template <class Payload>
  void exchangeAndRun(const PassRequest& request, Timer outer, Timer inner) {
    const int interior = setup_.overlap ? tiles_.view().interiorCount : 0;
    {
      const auto outerTimer = backend_.timers.resume(outer);
      const auto innerTimer = backend_.timers.time(inner);
      halo_.template begin<Payload>();
    }
    run(request, {0, interior});
    if (halo_.hasMessages()) {
      const auto outerTimer = backend_.timers.resume(outer);
      const auto innerTimer = backend_.timers.resume(inner);
      halo_.template finish<Payload>();
    }
    run(request, {interior, tiles_.view().count});
  }

  B& backend_;
  State& state_;
  const RunSetup& setup_;
  std::unique_ptr<PairEngine> engine_;
  double reach_;
  ListSchedule schedule_;
  Migration<B> migration_;
  CellLayout<B> cells_;
  Halo<B> halo_;
  Tiles<B> tiles_;
  Buffer<std::uint32_t> cellStarts_;
  Activity activity_;
  bool listed_ = false;
  bool rebuilt_ = false;  // for the last forces
  bool measured_ = false;
  bool ghostsAreFresh_ = false;
};

}  // namespace comd
