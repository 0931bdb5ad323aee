// Gives a rank's atoms their forces. Migration, cells, ghosts, tiles and lists are all hidden here.
#pragma once

#include "checks/rebuild_checks.hpp"
#include "checks/stress_tally.hpp"
#include "domain/balance.hpp"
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
                 std::unique_ptr<PairEngine> engine, HaloTransport* transport)
      : backend_(backend),
        state_(state),
        setup_(setup),
        engine_(std::move(engine)),
        transport_(transport),
        overlap_(setup.overlap && transport != nullptr && transport->runAhead() == RunAhead::none),
        schedule_(setup.skin),
        balance_(backend, setup.ranks, setup.domains),
        migration_(backend),
        cells_(backend),
        halo_(backend, state.atoms, setup.ranks, setup.selfHaloThroughMpi, transport),
        tiles_(backend, remoteAxes(setup), overlap_, setup.stress),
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

  /// In place of those two, where that move is known beforehand.
  void computeAfterJump(double farthest) {
    schedule_.observe(farthest);
    if (schedule_.expired()) {
      rebuildLists();
      schedule_.restart();
    }
    runPasses(true);
  }

  /// For the same positions, once the ranges of the sums have changed.
  void computeAgain() {
    state_.atoms.voidReceipts();
    runPasses(measured_);
  }

  /// Takes the atoms along to a new box, and with them the places where the lists were built.
  void deform(const Box& box) {
    const Deformation deformation{std::exchange(state_.box, box), box};
    const AtomView atoms = state_.atoms.view();
    backend_.forEach(state_.atoms.owned(), [=] COMD_SHARED(std::size_t i) {
      const Vec3 travel = travelOf(atoms, i);
      const Vec3 position = deformation(atoms.position[i]);
      atoms.position.set(i, position);
      atoms.listedAt.set(i, coarsePlace(position - travel - times(deformation.gradient, travel)));
      if (atoms.trail == nullptr) return;
      Vec3& origin = atoms.trail[i].origin;
      origin = origin + times(deformation.gradient, origin);
    });
    halo_.follow(box);
    if (readsImages()) tiles_.readImagesFrom(halo_.ownImages());
    deformations_ += 1;
    const double rounding = 2 * coarseStep * static_cast<double>(state_.step - listedAt_);
    schedule_.allowFor(Deformation{domains().box(), box}.largestStretch() * reach_ + rounding);
  }

  /// Σ over pairs of d⊗d·(dE/dr)/r, of all ranks, for the last forces. It leaves each atom's share.
  const Triangle& virial() {
    if (virial_) return *virial_;
    state_.atoms.makeRoomForStress();
    run({PassKind::stress, measured_, state_.step, state_.wide}, {0, tiles_.view().count});
    StressTally tally = tallyStress(backend_, state_.atoms, DensityReceipt::stampOf(state_.step),
                                    setup_.potential.embeds);
    tally.fault.merge(fault_);
    tally = setup_.ranks.merged(tally);
    requireNoFault(tally.fault, state_.step);
    return virial_.emplace(tally.stress.value() * 0.5);
  }
  bool hasStress() const { return virial_.has_value(); }
  const Decomposition& domains() const { return balance_.domains(); }

  // Steps in a batch: see step_control.hpp.

  /// There is no batch across a rebuild.
  RunAhead runAhead() const {
    return haloRunAhead() == RunAhead::none || listsAreOldest()
               ? RunAhead::none
               : std::min(haloRunAhead(), engine_->runAhead());
  }
  /// While this stays the same, so do the kernels of a step and all their arguments.
  std::uint64_t layout() const {
    return (activity_.listBuilds + deformations_) * HaloTransport::period +
           (transport_ ? transport_->turn() : 0);
  }
  /// A cautious guess from the lists before. A batch that is too long ends in idle kernels.
  std::int64_t stepsLeftInLists() const {
    const std::int64_t left = listedAt_ + lastLifetime_ - lastLifetime_ / 6 - state_.step;
    return left > 0 ? left : 2 - left / 2;
  }
  ListSchedule& schedule() { return schedule_; }

  /// `tasks` makes the side tasks that post and judge the sweep's tally.
  template <class BatchTasks>
  void computeInBatch(const BatchTasks& tasks) {
    rebuilt_ = false;
    const Piggyback piggyback = halo_.hasPeers() ? transport_->attachPiggyback() : Piggyback{};
    runPasses(false, tasks.batch, tasks.afterSweep(piggyback), tasks.afterHalo(piggyback));
  }

  bool measured() const { return measured_; }
  bool listsAreOldest() const { return schedule_.expectsExpiry(); }
  /// Of any rebuild so far. Once the atoms are too crowded for lists, no forces are computed.
  FaultReport fault() const { return fault_; }
  const Activity& activity() const { return activity_; }

 private:
  bool readsImages() const {
    return !halo_.hasPeers() && engine_->readsImages(state_.atoms.owned());
  }
  /// A lone rank's large steps outlast their launches, and batches would cost it 1 to 2%.
  RunAhead haloRunAhead() const {
    if (transport_ != nullptr) return transport_->runAhead();
    return readsImages() ? RunAhead::replayed : RunAhead::none;
  }

  void rebuildLists() {
    lastLifetime_ = state_.step - 1 - std::exchange(listedAt_, state_.step);
    const auto timer = backend_.timers.time(Timer::redistribute);
    const int rank = setup_.ranks.rank();
    AtomStore& store = state_.atoms;
    if (!balance_.follow(store, state_.box)) fault_.merge(FaultReport(Fault::escaped));
    const Decomposition& domains = balance_.domains();
    reach_ = state_.box.snap(ListSchedule::reach(setup_.potential.cutoff, setup_.skin));
    const bool checked = isCheckedBuild(activity_.listBuilds += 1);
    const auto checksum = [&] {
      return checked ? stateChecksum(backend_, store, state_.box, setup_.ranks) : 0;
    };
    const std::uint64_t before = checksum();
    const std::size_t leavers = migration_.migrate(store, setup_.ranks, domains);
    cells_.choose(domains.region(rank), reach_, state_.box, store.view().position, store.owned());
    const CellGrid& grid = cells_.onBackend;
    sortAtoms(backend_, store, state_.box, grid, leavers, cellStarts_);
    if (checksum() != before) fault_.merge(FaultReport(Fault::changedInRebuild));
    {
      const auto haloTimer = backend_.timers.time(Timer::atomHalo);
      const std::vector<HaloLink> links = planHaloLinks(domains, rank, cells_.onHost, reach_);
      halo_.choose(links, grid, cellStarts_.data());
      if (readsImages()) tiles_.readImagesFrom(halo_.ownImages());
      halo_.template exchange<PositionPayload>();
      if (setup_.potential.elements.size() > 1) halo_.template exchange<SpeciesPayload>();
    }
    const auto listTimer = backend_.timers.time(Timer::neighborList);
    listed_ = tiles_.build(store, halo_.ghosts(), grid, cellStarts_.data(), reach_, *engine_) &&
              engine_->buildLists(tiles_.view(), store.view());
    if (!listed_) {
      fault_.merge(FaultReport(Fault::crowded));
    } else if (checked) {
      fault_.merge(checkLists(backend_, *engine_, tiles_.view(), store.view(),
                              setup_.potential.cutoff + setup_.skin, activity_.listBuilds));
    }
    store.voidReceipts();
    ghostsAreFresh_ = true;
    activity_.halfHaloBuilds += tiles_.view().halfHalo;
    activity_.migrations += leavers;
  }

  /// Ghosts get their positions, and the density pass leaves F'(ρ) with each atom. Ghosts get F',
  /// and the force pass runs. A pair potential needs only the positions and the force pass.
  template <class First = NoSideTask, class Second = NoSideTask>
  void runPasses(bool measured, BatchRecord* batch = nullptr, const First& withPacking = {},
                 const Second& withUnpacking = {}) {
    backend_.timers.count(Timer::force);
    measured_ = measured;
    virial_.reset();
    const bool embeds = setup_.potential.embeds;
    const PassRequest density{PassKind::density, measured, state_.step, state_.wide, batch};
    const PassRequest force{PassKind::force, measured, state_.step, state_.wide, batch};
    if (std::exchange(ghostsAreFresh_, false)) {
      run(embeds ? density : force, {0, tiles_.view().count});
    } else {
      backend_.timers.count(Timer::redistribute);
      exchangeAndRun<PositionPayload>(embeds ? density : force, Timer::redistribute,
                                      Timer::atomHalo, withPacking, withUnpacking);
    }
    if (embeds) exchangeAndRun<DerivativePayload>(force, Timer::force, Timer::eamHalo);
  }

  /// Across a tilted face lies the image of a rank that is further along a lower axis.
  static Axes remoteAxes(const RunSetup& setup) {
    const bool tilts = setup.domains.box().isTilted() || setup.method.changesBox();
    Axes remote;
    for (int axis = 0; axis < 3; ++axis) {
      remote[axis] = setup.selfHaloThroughMpi || setup.domains.grid()[axis] > 1 ||
                     (tilts && axis > 0 && remote[axis - 1]);
    }
    return remote;
  }

  void run(const PassRequest& request, TileRange range) {
    if (!listed_ || range.first == range.end) return;
    const auto timer = backend_.timers.resume(Timer::force);
    engine_->run(request, range, tiles_.view(), state_.atoms.view());
  }

  /// The interior tiles are computed while the halo is under way.
  template <class Payload, class First = NoSideTask, class Second = NoSideTask>
  void exchangeAndRun(PassRequest request, Timer outer, Timer inner, const First& withPacking = {},
                      const Second& withUnpacking = {}) {
    if (readsImages()) {
      backend_.timers.count(inner);
      request.judges = !std::is_same_v<First, NoSideTask>;
      return run(request, {0, tiles_.view().count});
    }
    const int interior = overlap_ ? tiles_.view().interiorCount : 0;
    {
      const auto outerTimer = backend_.timers.resume(outer);
      const auto innerTimer = backend_.timers.time(inner);
      halo_.template begin<Payload>(withPacking);
    }
    run(request, {0, interior});
    if (halo_.hasPeers()) {
      const auto outerTimer = backend_.timers.resume(outer);
      const auto innerTimer = backend_.timers.resume(inner);
      halo_.template finish<Payload>(withUnpacking);
    }
    run(request, {interior, tiles_.view().count});
  }

  B& backend_;
  State& state_;
  const RunSetup& setup_;
  std::unique_ptr<PairEngine> engine_;
  HaloTransport* transport_;  // wherever there are peers
  bool overlap_;
  double reach_ = 0;
  ListSchedule schedule_;
  Balance<B> balance_;
  Migration<B> migration_;
  CellLayout<B> cells_;
  Halo<B> halo_;
  Tiles<B> tiles_;
  Buffer<std::uint32_t> cellStarts_;
  Activity activity_;
  FaultReport fault_;
  std::optional<Triangle> virial_;
  std::uint64_t deformations_ = 0;
  std::int64_t listedAt_ = state_.step;
  std::int64_t lastLifetime_ = 0;  // the steps without a rebuild that the lists before served
  bool listed_ = false;
  bool rebuilt_ = false;  // for the last forces
  bool measured_ = false;
  bool ghostsAreFresh_ = false;
};

}  // namespace comd
