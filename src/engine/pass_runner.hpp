// Runs the passes that the potential declares, each after the halo that it needs. For EAM, ghosts
// get their positions, and the first pass leaves F'(ρ) with each atom. Ghosts get F', and the force
// pass runs. A pass of site energies is followed by the return of the ghosts' shares.
#pragma once

#include "engine/share_return.hpp"

namespace comd {

template <Backend B>
class PassRunner {
 public:
  PassRunner(B& backend, const State& state, const RunSetup& setup, NeighborLists<B>& lists)
      : timers_(backend.timers),
        state_(state),
        setup_(setup),
        lists_(lists),
        shares_(backend, state, setup, lists) {}

  /// In a batch, two side tasks go with the positions: see step_control.hpp.
  template <class First = NoSideTask, class Second = NoSideTask>
  void runAll(bool measured, BatchRecord* batch = nullptr, const First& withPacking = {},
              const Second& withUnpacking = {}) {
    timers_.count(Timer::force);
    for (const auto& [kind, ghostsNeed] : setup_.potential.passes) {
      const PassRequest request = shares_.withSums(
          {kind, measured, state_.step, state_.wide, batch, false, state_.keepsVirial});
      if (ghostsNeed != Column::position) {
        afterHaloOf(ghostsNeed, request);
      } else if (lists_.takeFreshGhosts()) {
        run(request, {0, lists_.tiles().count});
      } else {
        timers_.count(Timer::redistribute);
        exchangeAndRun(PositionPayload{state_.atoms.view().position}, request, Timer::redistribute,
                       Timer::atomHalo, withPacking, withUnpacking);
      }
      shares_.collect(request);
    }
  }

  /// The ghosts have all that it reads.
  void runStressPass(bool measured) {
    const PassRequest request =
        shares_.withSums({PassKind::stress, measured, state_.step, state_.wide});
    run(request, {0, lists_.tiles().count});
    shares_.collect(request);
  }

  /// Of site energies: see PassRequest::partners.
  ShareCollector forcesFrom(const std::uint8_t* partners) {
    const PassRequest request = shares_.withSums(
        {.kind = PassKind::stress, .step = state_.step, .wide = state_.wide, .partners = partners});
    run(request, {0, lists_.tiles().count});
    return shares_.gather(request);
  }

 private:
  /// Of a column of several arrays, only the last travels beside the interior tiles.
  void afterHaloOf(Column column, const PassRequest& request) {
    int left = infoOf(column).arrays;
    forEachPayload(column, state_.atoms.view(), [&](const auto& payload) {
      exchangeAndRun(payload, --left == 0 ? std::optional(request) : std::nullopt, Timer::force,
                     Timer::eamHalo);
    });
  }

  void run(const std::optional<PassRequest>& request, TileRange range) {
    if (!request || !lists_.exist() || range.first == range.end) return;
    const auto timer = timers_.resume(Timer::force);
    lists_.engine->run(*request, range, lists_.tiles(), state_.atoms.view());
  }

  /// The interior tiles are computed while the halo is under way.
  template <class Payload, class First = NoSideTask, class Second = NoSideTask>
  void exchangeAndRun(const Payload& payload, std::optional<PassRequest> request, Timer outer,
                      Timer inner, const First& withPacking = {},
                      const Second& withUnpacking = {}) {
    if (lists_.readsImages()) {
      timers_.count(inner);
      if (request) request->judges = !std::is_same_v<First, NoSideTask>;
      return run(request, {0, lists_.tiles().count});
    }
    {
      const auto outerTimer = timers_.resume(outer);
      const auto innerTimer = timers_.time(inner);
      lists_.halo.begin(payload, withPacking);
    }
    run(request, {0, lists_.interiorTiles()});
    if (lists_.halo.hasPeers()) {
      const auto outerTimer = timers_.resume(outer);
      const auto innerTimer = timers_.resume(inner);
      lists_.halo.finish(payload, withUnpacking);
    }
    run(request, {lists_.interiorTiles(), lists_.tiles().count});
  }

  Timers& timers_;
  const State& state_;
  const RunSetup& setup_;
  NeighborLists<B>& lists_;
  ShareReturn<B> shares_;
};

}  // namespace comd
