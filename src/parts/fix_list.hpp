// The fixes of a stage, and the order in which a step calls them. A step's second half waits for
// the first half of the next, so that one tape holds both, unless a row needs it sooner.
#pragma once

#include "domain/run_setup.hpp"
#include "parts/chain_pilot.hpp"
#include "parts/fix.hpp"

namespace comd {

/// Where a run stands.
struct Standing {
  std::int64_t step;
  TimeOrigin clock;
  double timeStep;  // of the step that led here, fs
  Space space;
};

/// What is to be done to the atoms.
struct FixPlan {
  Tape tape;
  Space space;  // that it leaves them in
  Outline outline;
  double timeStep;
  std::uint64_t readings;  // a hash of all that it went by
  std::optional<Triangle> virial;
};

/// Its calls throw PartFailed or BoxLost. All ranks make them together.
class FixList {
 public:
  explicit FixList(const RunSetup& setup);
  /// With the parameters of `setup`, where `other` stands. The audits run such a twin.
  FixList(const RunSetup& setup, const FixList& other);

  /// Up to the forces of the next step.
  FixPlan step(TapeReader& reader, const Standing& now);
  /// Whether a row must wait for `close`.
  bool isOpen() const { return progress_ != Progress::closed; }
  /// Up to the whole step. In a minimisation, the outside forces.
  FixPlan close(TapeReader& reader, const Standing& now);
  /// After that, if the pairs' forces have changed: the next `close` is a start.
  void startAnew() {
    progress_ = Progress::unstarted;
    warnings_.clear();
  }

  /// In place of so many calls of `step`, if a GPU can take them by itself.
  std::optional<ChainPilot> pilot(TapeReader& reader, const Standing& now,
                                  std::int64_t steps) const;
  void takeOverFrom(const ChainPilot& pilot);

  std::size_t size() const { return fixes_.size(); }
  const Fix& operator[](std::size_t account) const;
  /// Takes the quanta that have been booked since the last call, line by line.
  void post(std::span<const std::int64_t> lines);
  const Outline& outline() const { return outline_; }
  /// What the pairs' passes must leave at each step.
  Role::Virial virialNeeded() const { return virialNeeded_; }

  // At the last row, in eV.
  double work() const;
  double energy() const;

  /// Of empty selections, and of atoms that are integrated twice.
  const std::vector<std::string>& warnings() const { return warnings_; }
  std::uint64_t readings() const { return readings_; }

 private:
  enum class Progress { unstarted, owed, closed };

  Step stepAt(TapeReader& reader, const Standing& now, Step::Phase phase) const;
  void callAll(Step& step, void (Fix::*method)(Step&));
  void finish(Step& step);
  void chooseTimeStep(Step& step) const;
  void findWarnings(Step& step);
  FixPlan planOf(Step& step);

  const RunSetup& setup_;
  Steering steering_;
  std::vector<OwnedPart> fixes_;
  std::vector<Role> roles_;
  Role::Virial virialNeeded_ = Role::Virial::none;
  int velocityChangers_ = 0;

  Progress progress_;
  Outline outline_;
  std::uint64_t readings_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace comd
