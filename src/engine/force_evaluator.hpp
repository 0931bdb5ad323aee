// Gives a rank's atoms their forces, and decides when that takes new lists.
#pragma once

#include "checks/stress_tally.hpp"
#include "engine/pass_runner.hpp"

namespace comd {

template <Backend B>
class ForceEvaluator {
 public:
  ForceEvaluator(B& backend, State& state, const RunSetup& setup, NeighborLists<B>& lists)
      : backend_(backend),
        state_(state),
        setup_(setup),
        lists_(lists),
        passes_(backend, state, setup, lists) {}

  /// After the atoms have moved. `confirm` must follow: see ListSchedule.
  void compute(bool measured) {
    rebuilt_ = lists_.schedule.expectsExpiry();
    if (rebuilt_) lists_.rebuild();
    runPasses(measured);
  }

  /// Takes the longest move of any atom since the lists before were built, in Å. If they had run
  /// out unforeseen, it computes the forces again.
  void confirm(double farthest) {
    ListSchedule& schedule = lists_.schedule;
    schedule.observe(farthest);
    if (!rebuilt_ && schedule.expired()) {
      lists_.rebuild();
      runPasses(measured_);
    }
    if (rebuilt_ || schedule.expired()) schedule.restart();
  }

  /// In place of those two, where that move is known beforehand.
  void computeAfterJump(double farthest) {
    lists_.schedule.observe(farthest);
    lists_.schedule.expired() ? computeWithNewLists() : computeAgain();
  }

  /// For atoms that may be anywhere in the box.
  void computeWithNewLists() {
    lists_.rebuild();
    lists_.schedule.restart();
    runPasses(true);
  }

  /// At the same step, such as when the ranges of the sums have changed.
  void computeAgain() {
    state_.atoms.voidReceipts();
    runPasses(true);
  }

  template <class SideTask>
  void computeInBatch(BatchRecord* batch, const SideTask& afterSweep, const SideTask& afterHalo) {
    rebuilt_ = measured_ = false;
    virial_.reset();
    passes_.runAll(false, batch, afterSweep, afterHalo);
  }

  /// Σ over pairs of d⊗d·(dE/dr)/r, of all ranks, for the last forces. It leaves each atom's share.
  const Triangle& virial() {
    if (virial_) return *virial_;
    state_.atoms.makeRoomForStress();
    passes_.runStressPass(measured_);
    StressTally tally = tallyStress(backend_, state_.atoms, PairReceipt::stampOf(state_.step),
                                    setup_.potential.hasEarlierPass());
    tally.fault.merge(lists_.fault());
    tally = setup_.ranks.merged(tally);
    requireNoFault(tally.fault, state_.step);
    return virial_.emplace(tally.stress.value() * 0.5);
  }
  /// Of site energies: see PassRequest::partners.
  ShareCollector forcesFrom(const std::uint8_t* partners) { return passes_.forcesFrom(partners); }
  bool hasStress() const { return virial_.has_value(); }
  bool measured() const { return measured_; }

 private:
  void runPasses(bool measured) {
    measured_ = measured;
    virial_.reset();
    passes_.runAll(measured);
  }

  B& backend_;
  State& state_;
  const RunSetup& setup_;
  NeighborLists<B>& lists_;
  PassRunner<B> passes_;
  std::optional<Triangle> virial_;
  bool rebuilt_ = false;  // for the last forces
  bool measured_ = false;
};

}  // namespace comd
