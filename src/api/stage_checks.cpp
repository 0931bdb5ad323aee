#include "api/stage_checks.hpp"

#include <algorithm>

#include "checks/barostat_lag.hpp"
#include "checks/table_errors.hpp"
#include "checks/totals_audit.hpp"
#include "methods/catalog/catalog.hpp"

namespace comd {

StageChecks::StageChecks(const System& system, const RunSetup& setup, Dynamics& dynamics,
                         Auditor& auditor, Outcome& outcome)
    : system_(system),
      setup_(setup),
      dynamics_(dynamics),
      auditor_(auditor),
      outcome_(outcome),
      energy_([this] {
        if (!settings_.interpolatesAsComd()) return 0.0;
        return meanEnergyOutsideForces(auditor_.evaluator(), survey(), setup_.ranks);
      }),
      descent_(setup),
      turn_(setup, dynamics) {
  energy_.jumpsAtCutoff = std::ranges::any_of(settings_.pairTerms, [](const PairTerm& term) {
    return !term.isShifted && term.style != PairStyle::zbl && term.coefficients[0] > 0;
  });
  beginAudits();
}

void StageChecks::beginAudits() {
  const MethodInfo& method = methodCatalog().at(settings_.thermostat);
  auditor_.beginStage({method.replay, method.motionEvery(settings_)});
}

void StageChecks::beforeTurnover(const Measurement& now) {
  beforeSaving(now);
  wasPastTable_ |= now.pastTable;
}

void StageChecks::afterTurnover() {
  beginAudits();
  energy_.rebase();
}

void StageChecks::afterTrials(const Measurement& before) {
  energy_.observe(before);
  energy_.rebase();
}

void StageChecks::atStart(const Measurement& now) {
  const InitialState& initial = setup_.initial;
  if (initial.checksum.value_or(now.checksum) != now.checksum)
    throw CheckFailure(
        now.step,
        "the atoms are not those of the stage before, with the changes that were asked for");
  atEnd(now);
  auditTemperature(setup_, now);
}

void StageChecks::atPause(const Measurement& now) {
  if (!system_.expected || now.step != BundledFigures::step) return;
  const auto [energy, checksum] = *system_.expected;
  const double total = Row(now).total;
  if (now.checksum != checksum || !(std::abs(total - energy) < 1e-11)) {
    throw CheckFailure(
        now.step, fmt::format("this default run has the checksum {:016x} at {:.12f} eV/atom, but "
                              "the bundled one for its size is {:016x} at {:.12f}",
                              now.checksum, total, checksum, energy));
  }
  outcome_.matchedReference = true;
}

void StageChecks::atRow(const Measurement& now) {
  watchEnergy(now);
  turn_.observe(now);
}

void StageChecks::atEnd(const Measurement& now) {
  if (settings_.fullCheck) auditor_.checkAll(dynamics_.atoms());
  auditor_.checkEnd(now);
  if (const auto descent = dynamics_.stepper().descent())
    auditMinimum(setup_, dynamics_.atoms(), now, *descent);
  if (setup_.potential.tablePoints == 0 || settings_.precision != Precision::mixed ||
      tablesAreRough_)
    return;
  if (const auto warning = resamplingWarning(setup_, auditor_.evaluator(), survey())) {
    outcome_.verdict.warn(*warning);
    tablesAreRough_ = true;
  }
}

void StageChecks::beforeSaving(const Measurement& now) {
  auditor_.settle();
  watchEnergy(now);
}

CheckedAtoms StageChecks::checkedAtoms(const Measurement& now, bool forFrame) {
  const Triangle virial = dynamics_.virialTensor();
  auditTrace(setup_, now, virial);
  std::vector<AtomRecord> atoms = dynamics_.atoms();
  if (settings_.fullCheck) auditor_.checkAll(atoms);
  if (forFrame) {
    const std::optional<Triangle> finer = auditor_.checkFrame(atoms, now);
    return {std::move(atoms), finer.value_or(virial)};
  }
  auditor_.checkSample();
  auditTotals(setup_, atoms, now);
  return {std::move(atoms), virial};
}

void StageChecks::fail(const CheckFailure& latest) {
  const CheckFailure failure = auditor_.earliest(latest);
  outcome_.verdict.fail(explain(failure));
  outcome_.failedRank = rankBehind(failure);
  outcome_.failure = failure;
}

void StageChecks::judge(const Measurement& now, bool isPaused, Verdict& verdict) const {
  if (const auto descent = dynamics_.stepper().descent(); descent && !verdict.failed() && !isPaused)
    descent_.judge(*descent, verdict);
  energy_.judge(verdict);
  turn_.judge(verdict);
  judgeLag(settings_, now.lag, verdict);
  if (now.pastTable || wasPastTable_) {
    verdict.warn(
        fmt::format("a density lay past the end of the potential's table, where {}",
                    setup_.potential.name.starts_with("ADP")
                        ? "F stays level, as in LAMMPS, and the forces are not its gradient"
                        : "F was continued in a straight line"));
  }
}

void StageChecks::watchEnergy(const Measurement& now) {
  if (now.tensors) auditTrace(setup_, now, now.tensors->virial);
  if (const auto descent = dynamics_.stepper().descent()) return descent_.observe(now, *descent);
  energy_.observe(now);
}

std::string StageChecks::explain(const CheckFailure& failure) const {
  std::string reason = system_.atomNames.explain(failure, setup_.ranks);
  const bool collided = failure.fault == Fault::outOfRange || failure.fault == Fault::jumped;
  if (collided && !settings_.meetsClosePairs()) {
    reason += "; for hard collisions, give --max-move";
  } else if (collided && settings_.eam) {
    reason += fmt::format("; the table of {} may not be made for atoms this close",
                          system_.potentialSource);
  }
  if (failure.fault == Fault::outOfRange && settings_.precision == Precision::mixed)
    reason += "; --precision double has far wider ranges";
  const double growth = dynamics_.status().box.volume() / system_.box.volume();
  if ((collided || failure.fault == Fault::crowded) && growth < 0.5)
    reason += fmt::format("; the box has collapsed to {:.0f}% of its volume", 100 * growth);
  return reason;
}

/// An audit knows the rank that it faults. A check in the loop points to the atom's owner.
std::optional<int> StageChecks::rankBehind(const CheckFailure& failure) {
  const Communicator& ranks = setup_.ranks;
  if (ranks.size() == 1) return 0;
  if (failure.rank || !failure.atom) return failure.rank;
  const int owner = ranks.max(dynamics_.atomsWith({&*failure.atom, 1}).empty() ? -1 : ranks.rank());
  return owner >= 0 ? std::optional(owner) : std::nullopt;
}

/// The same atoms every time, and enough of them for a mean.
std::vector<AtomRecord> StageChecks::survey() {
  return dynamics_.atomsIn(Sample(0, 4096, setup_.initial.atomCount));
}

}  // namespace comd
