// The audits of a run: the host recomputes the forces on a few atoms and redoes their step, with
// other atoms each time. All ranks make every call together, and on a mismatch all throw
// CheckFailure.
#pragma once

#include <deque>
#include <optional>

#include "checks/audit_schedule.hpp"
#include "checks/force_audit.hpp"
#include "checks/step_audit.hpp"
#include "checks/tallies.hpp"
#include "support/background.hpp"

namespace comd {

class Auditor {
 public:
  /// For each rank, at the first and last steps, which lie outside the timed loop.
  static constexpr double atomsAtEnds = 24;
  /// For each rank. Up to this, the host also adds up a row's totals at those steps.
  static constexpr double mostAtomsToRecount = 1 << 15;

  Auditor(const RunSetup& setup, AtomProbe& probe, double auditCost);

  /// Once the RunSetup is that of a new stage. The one before must have been settled.
  void beginStage(const PlainMethod& method);

  /// The forces of a sample, now.
  void checkSample();
  /// At the first or last step of a run.
  void checkEnd(const Measurement& now);
  /// At a measured step. `atoms` are all of this rank's. Returns the host's dE/dstrain, in eV.
  Triangle checkAll(std::span<const AtomRecord> atoms);
  /// Likewise, before they are handed out: all must add up to the row, and a sample is recomputed.
  /// If they are few, all are, and that result is returned.
  std::optional<Triangle> checkFrame(std::span<const AtomRecord> atoms, const Measurement& now);
  /// With the images of all atoms that lie near any of these, from all ranks.
  std::vector<AtomState> surroundingsOf(std::span<const AtomRecord> atoms);
  /// Likewise, for each by itself.
  std::vector<std::vector<AtomState>> surroundingsOfEach(std::span<const AtomRecord> atoms);

  /// Returns the row that `measure` gives. If fixes complete the step for it, it audits that as it
  /// has the step, and at the start.
  Measurement aroundRow(const std::function<Measurement()>& measure);
  /// For a change to what the atoms keep, which moves none.
  void aroundChange(const std::function<void()>& change);

  /// Before each step. The host works on this audit while the steps go on, so a mismatch in the
  /// forces may be thrown by a later call.
  void beforeStep(bool isLast);
  /// After that: how many steps may be taken before the next call, unless the lists grow old.
  std::int64_t stepsUntilNeeded() const;
  /// Completes the audits of the steps so far.
  void settle();
  /// After another check has failed: that failure, or an earlier one that the host was still after.
  CheckFailure earliest(const CheckFailure& failure);

  const Evaluator& evaluator() const { return forces_->evaluator(); }

 private:
  Snapshot drawSample(double atomsPerRank);
  /// Draws the sample whose next step is redone, and returns one for an audit of the forces.
  Snapshot follow(double atomsPerRank, bool isAtEnd = false);
  bool canRecount() const;
  Steering steering() const { return steeringOf(setup_, method_); }
  bool readsAnythingNew(std::int64_t step) const;
  void checkForcesNow(const Snapshot& snapshot);
  void followSample();
  std::packaged_task<Mismatch()> prepareForceAudit(const Snapshot& snapshot);
  /// Until no more than `left` are under way.
  void awaitForceAudits(std::size_t left);
  void checkListAge();

  const RunSetup& setup_;
  AtomProbe& probe_;
  double auditCost_;
  PlainMethod method_{};
  Potential audited_;  // whose tables `forces_` has
  std::unique_ptr<ForceAudit> forces_;
  std::unique_ptr<AuditSchedule> schedule_;
  std::optional<Snapshot> followed_;  // until its step has been taken
  bool followedAfterRow_ = false, hasRow_ = false;
  bool motionChecked_ = false, boxChecked_ = false;                     // in any step so far
  std::deque<std::pair<std::int64_t, std::future<Mismatch>>> pending_;  // with their steps
  Background<Mismatch> background_;
};

}  // namespace comd
