// The self-checks of one stage, by when they are made. All ranks make every call together, and on
// a failed check all throw CheckFailure.
#pragma once

#include "api/outcome.hpp"
#include "checks/auditor.hpp"
#include "checks/descent_watch.hpp"
#include "checks/energy_watch.hpp"
#include "checks/turn_watch.hpp"
#include "setup/system.hpp"

namespace comd {

/// This rank's atoms with all their results, and dE/dstrain in eV.
struct CheckedAtoms {
  std::vector<AtomRecord> atoms;
  Triangle virial;
};

class StageChecks {
 public:
  /// Warnings go to `outcome` as they arise.
  StageChecks(const System& system, const RunSetup& setup, Dynamics& dynamics, Auditor& auditor,
              Outcome& outcome);

  /// Before atoms come or go within the stage, and after the back end has taken that up.
  void beforeTurnover(const Measurement& now);
  void afterTurnover();
  /// Takes the row from before they were accepted. They have checked their own energy.
  void afterTrials(const Measurement& before);
  void atStart(const Measurement& now);
  /// Where the steps pause for a row, a frame or a checkpoint.
  void atPause(const Measurement& now);
  void atRow(const Measurement& now);
  /// The audits, which the start has too.
  void atEnd(const Measurement& now);
  /// A state that is wrong or has blown up must not replace a good one.
  void beforeSaving(const Measurement& now);
  /// A sample is audited, and in a small frame all atoms are.
  CheckedAtoms checkedAtoms(const Measurement& now, bool forFrame);

  /// Puts a failure into the outcome, with what may lie behind it.
  void fail(const CheckFailure& latest);
  /// Adds the warnings that speak of all steps so far.
  void judge(const Measurement& now, bool isPaused, Verdict& verdict) const;

 private:
  void beginAudits();
  void watchEnergy(const Measurement& now);
  std::string explain(const CheckFailure& failure) const;
  std::optional<int> rankBehind(const CheckFailure& failure);
  std::vector<AtomRecord> survey();

  const System& system_;
  const RunSetup& setup_;
  const Settings& settings_ = setup_.settings;
  Dynamics& dynamics_;
  Auditor& auditor_;
  Outcome& outcome_;
  EnergyWatch energy_;
  DescentWatch descent_;
  TurnWatch turn_;
  bool tablesAreRough_ = false;
  bool wasPastTable_ = false;  // before atoms last came or went
};

}  // namespace comd
