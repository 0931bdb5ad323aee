// A stretch of steps with the same settings: the loop over them, with the rows, checks and files in
// between. All ranks make every call together.
#pragma once

#include "api/recorder.hpp"
#include "api/stage_checks.hpp"

namespace comd {

/// Throws InputError if the thermostat could do nothing with atoms that are at rest.
void refuseRestingAtoms(const RunSetup& setup);

class Stage {
 public:
  /// The back end must have begun it.
  Stage(const System& system, const RunSetup& setup, Dynamics& dynamics, Auditor& auditor,
        Recorder& recorder, Timers& timers);

  /// Up to the first row.
  void open(Observer& observer);
  void advance(std::int64_t steps, Observer& observer);
  /// Of all steps so far.
  Outcome outcome() const;
  /// After `open`, this and the rest throw CheckFailure if any check has failed.
  void requireSound() const;

  const Measurement& now() const { return now_; }
  CheckpointHeader header() const;
  SavedState state() const;
  CheckedAtoms checkedAtoms();

 private:
  void attempt(const std::function<void()>& work);
  void begin(Observer& observer);
  void loop(Observer& observer);
  bool stepTo(std::int64_t step, Observer& observer);
  std::int64_t nextPause() const;
  bool hasSettled() const;
  void addRow(double seconds, Observer& observer);
  void writeFrame();
  void save();

  const System& system_;
  const RunSetup& setup_;
  const Settings& settings_ = setup_.settings;
  Dynamics& dynamics_;
  Stepper& stepper_ = dynamics_.stepper();
  Auditor& auditor_;
  Recorder& recorder_;
  Timers& timers_;
  Outcome outcome_;
  StageChecks checks_;
  Measurement now_;
  std::int64_t end_ = 0;
};

}  // namespace comd
