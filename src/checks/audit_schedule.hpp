// When to audit inside the loop, and how many atoms. It counts work and never reads a clock, so a
// job is audited at the same steps every time.
#pragma once

#include <algorithm>
#include <cstdint>

#include "checks/atom_probe.hpp"

namespace comd {

class AuditSchedule {
 public:
  /// Of the work of the steps.
  static constexpr double share = 0.006;

  /// `auditCost` is the back end's. After an earlier pass a force depends on two shells of
  /// neighbours, so without one the same work checks far more atoms. Audits fall due at multiples
  /// of `cycle`, where a thermostat or barostat acts.
  AuditSchedule(std::int64_t firstStep, double atomsPerRank, double auditCost, bool hasEarlierPass,
                std::int64_t cycle = 1)
      : cycle_(cycle), due_(firstStep + warmUp) {
    // A step of few atoms is bound by latency, and costs no less than one of this many.
    const double stepCost = std::max(atomsPerRank, auditCost / 2);
    const double atoms = std::clamp(scanCost / 3 * stepCost / auditCost, 4.0, 16.0);
    atomsPerRank_ = hasEarlierPass ? atoms : 16;
    // Waiting for the samples costs about as much as one more atom.
    interval_ = static_cast<std::int64_t>((scanCost + (atoms + 1) * auditCost / stepCost) / share);
  }

  double atomsPerRank() const { return atomsPerRank_; }

  /// Every other audit waits for the last step that some lists serve, where a pair is likeliest to
  /// be missing from them and the next step sorts the atoms.
  bool isDue(const StepStatus& now) const {
    return now.step >= latest() || (now.step >= due_ && now.listsAreOldest);
  }
  /// The step at which an audit is due however young the lists are.
  std::int64_t latest() const { return due_ + (wantsOldLists_ ? patience : 0); }

  /// The intervals vary, so that audits fall into step with nothing else.
  void scheduleAfter(std::int64_t step) {
    due_ = step + interval_ / 2 + static_cast<std::int64_t>(scramble(step + 1) % interval_);
    due_ += (cycle_ - due_ % cycle_) % cycle_;
    wantsOldLists_ = !wantsOldLists_;
  }

 private:
  static constexpr double scanCost = 0.15;  // in steps: picking the samples out of all atoms
  /// Steps. While atoms are still near a perfect lattice, no pair lies between its shells to be
  /// missed.
  static constexpr std::int64_t warmUp = 30;
  static constexpr std::int64_t patience = 50;  // steps; in a cold solid the lists never grow old

  double atomsPerRank_;
  std::int64_t interval_;
  std::int64_t cycle_;
  std::int64_t due_;
  bool wantsOldLists_ = true;
};

}  // namespace comd
