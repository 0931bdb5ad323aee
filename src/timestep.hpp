// The time step, for any back end ("Machine").
#pragma once

#include "domain/creation.hpp"
#include "domain/subdomain.hpp"
#include "simulation.hpp"

namespace comd {

template <class Machine>
class Timestepper final : public Simulation {
 public:
  Timestepper(Machine& machine, const SimulationSetup& setup, std::unique_ptr<PairEngine> engine)
      : machine_(machine),
        setup_(setup),
        integrator_(setup.domains.box(), setup.potential, setup.timeStep, setup.thermostat),
        subdomain_(machine, setup, std::move(engine)),
        schedule_(setup.skin),
        stepReduction_(machine),
        step_(setup.initial.step) {
    createAtoms(machine, subdomain_.store, setup, integrator_);
    subdomain_.rebuild();
    subdomain_.computeForces(step_, true);
    subdomain_.activity.migrations = 0;  // settling in is not migration
  }

  Measurement advance(std::int64_t steps, const Watcher& watcher) override {
    const auto timer = machine_.timers.time(Timer::timestep);
    bool stopping = false;
    for (bool last = steps == 0; !last;) {
      last = --steps == 0 || stopping;
      stopping = takeStep(last, watcher(step_));
    }
    Measurement now = measure();
    now.stopWanted = stopping;
    return now;
  }

  /// Returns whether any rank wishes to stop. ListSchedule explains the two places to rebuild.
  bool takeStep(bool measured, bool wishToStop) {
    kickAndDrift(wishToStop);
    const bool rebuilt = schedule_.expectsExpiry();
    if (rebuilt) subdomain_.rebuild();
    subdomain_.computeForces(step_ + 1, measured);

    const StepTally tally = awaitTally();
    accept(tally);
    schedule_.observe(std::sqrt(floatFromBits(tally.farthestSquared)) * coarseStep);
    if (!rebuilt && schedule_.expired()) {
      subdomain_.rebuild();
      subdomain_.computeForces(step_ + 1, measured);
    }
    if (rebuilt || schedule_.expired()) schedule_.restart();
    step_ += 1;
    return tally.stop != 0;
  }

  Measurement measure() override {
    RowTally row = finishKickAndSum();
    row.step.fault.merge(localFault());
    {
      const auto timer = machine_.timers.time(Timer::commReduce);
      row = setup_.ranks.merged(row);
    }
    accept(row.step);
    if (row.ids != firstIds_.value_or(row.ids)) {
      throw CheckFailure(step_, "the atom ids have changed: an atom was lost and another doubled");
    }
    firstIds_ = row.ids;
    return {step_,
            row.step.atoms,
            row.potential.value(),
            row.kinetic.value(),
            row.virial.value() / 2,
            heat_.value(),
            row.checksum,
            pastTable_};
  }

  std::vector<AtomRecord> atoms(std::size_t most) override {
    return sampleAtoms(machine_, store(), most);
  }
  std::vector<AtomState> atomsWithin(std::span<const Region> regions) override {
    return selectAtoms(machine_, store(), regions);
  }
  Activity activity() const override { return subdomain_.activity; }

  // The rest is public only because nvcc wants that of functions that hold device lambdas.

  void kickAndDrift(bool wishToStop) {
    {
      const auto timer = machine_.timers.time(Timer::position);
      if (setup_.thermostat.damping > 0) {
        launchDrift<true, true>();
      } else if (setup_.potential.elements.size() > 1) {
        launchDrift<true, false>();
      } else {
        launchDrift<false, false>();
      }
    }
    tally_ = {};
    tally_.stop = wishToStop;
    tally_.fault = localFault();
    if (setup_.ranks.size() == 1) return;
    tally_.merge(stepReduction_.finish());
    tallyMerge_ = setup_.ranks.startMerge(tally_);
  }

  StepTally awaitTally() {
    if (setup_.ranks.size() == 1) tally_.merge(stepReduction_.finish());
    const auto timer = machine_.timers.time(Timer::commReduce);
    tallyMerge_.wait();
    return tally_;
  }

  template <bool Alloy, bool Thermostatted>
  void launchDrift() {
    const AtomView atoms = store().view();
    const StepInHand step = stepInHand(std::exchange(kickOwed_, true));
    const Integrator integrator = integrator_;
    const std::size_t count = store().owned();
    stepReduction_.start(runCount(count), [=] COMD_SHARED(std::size_t k, StepTally & tally) {
      forCheckedRun(k, count, atoms, step, tally, [&](AtomRun run) {
        integrator.template kickAndDrift<Alloy, Thermostatted>(atoms, run, step, tally);
      });
    });
  }

  RowTally finishKickAndSum() {
    const auto timer = machine_.timers.time(Timer::velocity);
    const AtomView atoms = store().view();
    const StepInHand step = stepInHand(std::exchange(kickOwed_, false));
    const Integrator integrator = integrator_;
    const std::size_t count = store().owned();
    const auto measureRun = [=] COMD_SHARED(std::size_t k, RowTally & tally) {
      forCheckedRun(k, count, atoms, step, tally.step, [&](AtomRun run) {
        for (std::size_t place = 0; place < run.count; ++place) {
          integrator.kickAndMeasure(atoms, run.first + place, step, tally);
        }
      });
    };
    return reduce<RowTally>(machine_, runCount(count), measureRun);
  }

  static std::size_t runCount(std::size_t atoms) {
    return (atoms + Machine::runLength - 1) / Machine::runLength;
  }
  /// Checks run `k` of `count` atoms, and hands it to `work`.
  template <class Work>
  COMD_INLINE static void forCheckedRun(std::size_t k, std::size_t count, const AtomView& atoms,
                                        const StepInHand& step, StepTally& tally,
                                        const Work& work) {
    constexpr std::size_t length = Machine::runLength;
    const AtomRun run{k * length, length == 1 ? 1 : lesser(length, count - k * length)};
    const bool sound = tally.inspect(atoms, run, step.expected);
    work(run);
    if (!sound) tally.diagnose(atoms, run, step.expected);
  }

 private:
  const AtomStore& store() const { return subdomain_.store; }
  StepInHand stepInHand(bool kickOwed) const {
    const bool mixed = setup_.precision == Precision::mixed;
    return {step_,
            kickOwed,
            {DensityReceipt::stampOf(step_), setup_.potential.embeds,
             FixedPoint<double>(mixed ? strongestForce<float> : strongestForce<double>)}};
  }
  FaultReport localFault() const {
    return FaultReport(subdomain_.listed() ? Fault::none : Fault::crowded);
  }

  void accept(const StepTally& tally) {
    requireSound(tally, step_, setup_.initial.atomCount);
    heat_ += tally.heat;
    pastTable_ = pastTable_ || tally.pastTable != 0;
  }

  Machine& machine_;
  const SimulationSetup& setup_;
  Integrator integrator_;
  Subdomain<Machine> subdomain_;
  ListSchedule schedule_;
  typename Machine::template Reduction<StepTally> stepReduction_;
  StepTally tally_;
  Communicator::PendingMerge tallyMerge_;
  std::int64_t step_;      // whose forces the atoms hold
  bool kickOwed_ = false;  // the second half kick of that step
  std::optional<std::uint64_t> firstIds_;
  WideSum heat_;
  bool pastTable_ = false;
};

}  // namespace comd
