// A simulation under way: the loop over steps, with the rows, audits and files between them.
#pragma once

#include "api/recorder.hpp"
#include "api/simulation.hpp"
#include "checks/auditor.hpp"
#include "checks/descent_watch.hpp"
#include "checks/energy_watch.hpp"
#include "checks/turn_watch.hpp"

namespace comd {

class Run {
 public:
  /// Creates the atoms, and computes the first forces.
  Run(const Config& config, System& system, const Placement& placement,
      const Instruments& instruments);

  /// Up to the first row.
  Outcome open(Observer& observer);
  Outcome advance(std::int64_t steps, Observer& observer);
  /// After either, unless a check has failed.
  Handover handover();

 private:
  std::unique_ptr<Dynamics> start(const Placement& placement, const Instruments& instruments);
  Outcome attempt(const std::function<void()>& work);
  std::optional<int> rankOf(const CheckFailure& failure);
  std::string explain(const CheckFailure& failure) const;
  bool hasSettled() const;
  void watchEnergy();
  void begin(Observer& observer);
  void loop(Observer& observer);
  bool stepTo(std::int64_t step, Observer& observer);
  std::int64_t nextStop() const;
  void addRow(double seconds, Observer& observer);
  void checkReference();
  void auditEnd();
  void writeFrame();
  void save();
  std::vector<AtomRecord> survey();

  const Config& config_;
  const System& system_;
  Timers& timers_;
  RunSetup setup_;
  std::optional<RunSetup> changedSetup_;  // by a test
  std::unique_ptr<Dynamics> dynamics_;
  Auditor auditor_;
  EnergyWatch energy_;
  DescentWatch descent_;
  TurnWatch turn_;
  Outcome outcome_;
  Recorder recorder_;
  Measurement now_;
  std::int64_t end_ = 0;
  bool tablesAreRough_ = false;
};

}  // namespace comd
