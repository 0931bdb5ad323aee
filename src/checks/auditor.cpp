#include "checks/auditor.hpp"

#include <utility>

#include "checks/totals_audit.hpp"
#include "support/threads.hpp"

namespace comd {
namespace {

/// For each rank. A fix may act on few atoms, and redoing a step costs far less than a force.
constexpr double atomsUnderFixes = 256;
constexpr double sharedShells = 100;  // atoms of the rank for each of the sample

double atomsPerRank(const RunSetup& setup) {
  return static_cast<double>(setup.initial.atomCount) / setup.ranks.size();
}

}  // namespace

Auditor::Auditor(const RunSetup& setup, AtomProbe& probe, double auditCost)
    : setup_(setup), probe_(probe), auditCost_(auditCost) {}

void Auditor::beginStage(const PlainMethod& method) {
  method_ = method;
  if (!forces_ || !audited_.hasTablesOf(setup_.potential)) {
    audited_ = setup_.potential;
    forces_ = std::make_unique<ForceAudit>(setup_);
  }
  const bool actsInCycles = setup_.settings.pressureControl || method.motionEvery > 0;
  schedule_ = std::make_unique<AuditSchedule>(setup_.initial.step, atomsPerRank(setup_), auditCost_,
                                              setup_.potential.hasEarlierPass(),
                                              actsInCycles ? Steering::cycle : 1);
  followed_.reset();
  followedAfterRow_ = hasRow_ = motionChecked_ = boxChecked_ = false;
}

void Auditor::checkSample() {
  settle();
  checkForcesNow(drawSample(atomsAtEnds));
}

void Auditor::checkEnd(const Measurement& now) {
  settle();
  checkForcesNow(follow(atomsAtEnds, true));
  checkListAge();
  if (canRecount()) auditTotals(setup_, probe_.atoms(), now);
}

Triangle Auditor::checkAll(std::span<const AtomRecord> atoms) {
  settle();
  std::vector<ForceAudit::Group> groups(atoms.empty() ? 0 : 1, {atoms});
  forces_->gather(probe_, groups);
  VirialTensor pairs;
  const Mismatch found =
      atoms.empty() ? Mismatch{} : forces_->recompute(groups[0], probe_.status(), &pairs);
  found.requireNone(probe_.status().step, setup_.ranks);
  pairs = setup_.ranks.merged(pairs);
  Triangle virial;
  for (int k = 0; k < componentCount; ++k)
    virial[k] = pairs.sums[3 * rowOf(k) + columnOf(k)].value() / 2;
  return virial;
}

std::optional<Triangle> Auditor::checkFrame(std::span<const AtomRecord> atoms,
                                            const Measurement& now) {
  constexpr std::uint64_t few = 2048;  // a sample's neighbours would be nearly all of them
  std::optional<Triangle> virial;
  if (now.atoms <= few) {
    virial = checkAll(atoms);
  } else {
    checkSample();
  }
  auditTotals(setup_, atoms, now);
  return virial;
}

std::vector<AtomState> Auditor::surroundingsOf(std::span<const AtomRecord> atoms) {
  std::vector<ForceAudit::Group> groups(atoms.empty() ? 0 : 1, {atoms});
  forces_->gather(probe_, groups);
  if (atoms.empty()) return {};
  forces_->complete(groups[0]);
  return std::move(groups[0].surroundings);
}

std::vector<std::vector<AtomState>> Auditor::surroundingsOfEach(std::span<const AtomRecord> atoms) {
  std::vector<ForceAudit::Group> groups;
  for (const AtomRecord& atom : atoms) groups.push_back({{&atom, 1}});
  forces_->gather(probe_, groups);
  std::vector<std::vector<AtomState>> each;
  for (ForceAudit::Group& group : groups) {
    forces_->complete(group);
    each.push_back(std::move(group.surroundings));
  }
  return each;
}

bool Auditor::canRecount() const { return atomsPerRank(setup_) <= mostAtomsToRecount; }

Measurement Auditor::aroundRow(const std::function<Measurement()>& measure) {
  const FixList* fixes = probe_.fixes();
  const bool isFirst = !std::exchange(hasRow_, true);
  if (fixes == nullptr || !(followed_ || isFirst)) return measure();
  followSample();
  // A minimiser has its outside forces already, or gets them from sums that it may yet replace.
  std::optional<Measurement> now;
  if (setup_.settings.minimize) now = measure();
  if (!now && !fixes->isOpen()) return measure();

  std::optional<ExpectedPlay> play = expectPlay(setup_, probe_, true, isFirst && canRecount());
  Snapshot before = drawSample(isFirst && canRecount() ? mostAtomsToRecount : atomsUnderFixes);
  before.play = std::move(play);
  if (!now) now = measure();
  auditPlay(setup_, before, Snapshot(probe_, before.sample), *fixes)
      .requireNone(now->step, setup_.ranks);
  return *now;
}

void Auditor::aroundChange(const std::function<void()>& change) {
  followSample();
  change();
  if (followed_) follow(atomsAtEnds);
}

void Auditor::checkForcesNow(const Snapshot& snapshot) {
  std::packaged_task<Mismatch()> audit = prepareForceAudit(snapshot);
  audit();
  audit.get_future().get().requireNone(snapshot.status.step, setup_.ranks);
}

void Auditor::beforeStep(bool isLast) {
  followSample();
  const StepStatus now = probe_.status();
  if (followed_) return;  // this is the first step of a run
  if (schedule_->isDue(now) || isLast || readsAnythingNew(now.step)) {
    // The last step brings the kick that ends a run, and makes sure of forces without energies.
    awaitForceAudits(1);
    if (!isLast && schedule_->isDue(now)) schedule_->scheduleAfter(now.step);
    const Snapshot sample = follow(schedule_->atomsPerRank());
    pending_.emplace_back(now.step, background_.submit(prepareForceAudit(sample)));
    if (now.listsAreOldest) checkListAge();
  } else if (!now.kickOwed && !std::exchange(followedAfterRow_, true)) {
    follow(atomsAtEnds);  // a lattice has no forces to tell the first step's kicks by
  }
}

std::int64_t Auditor::stepsUntilNeeded() const {
  return followed_ ? 1 : schedule_->latest() - probe_.status().step;
}

void Auditor::settle() {
  followSample();
  awaitForceAudits(0);
}

CheckFailure Auditor::earliest(const CheckFailure& failure) {
  try {
    awaitForceAudits(0);
  } catch (const CheckFailure& other) {
    if (other.step < failure.step) return other;
  }
  return failure;
}

void Auditor::awaitForceAudits(std::size_t left) {
  while (pending_.size() > left) {
    auto [step, result] = std::move(pending_.front());
    pending_.pop_front();
    result.get().requireNone(step, setup_.ranks);
  }
}

Snapshot Auditor::drawSample(double atomsPerRank) {
  return {probe_, Sample(probe_.status().step, atomsPerRank * setup_.ranks.size(),
                         setup_.initial.atomCount)};
}

Snapshot Auditor::follow(double atomsPerRank, bool isAtEnd) {
  if (probe_.fixes() != nullptr && !setup_.settings.minimize) {
    std::optional<ExpectedPlay> play = expectPlay(setup_, probe_, false, isAtEnd && canRecount());
    followed_.emplace(drawSample(atomsUnderFixes)).play = std::move(play);
    return drawSample(atomsPerRank);
  }
  const std::int64_t step = probe_.status().step;
  // First, so that the sample has the stresses that the barostat is about to read.
  const Readings readings =
      setup_.settings.minimize ? Readings{} : readPlainly(setup_, steering(), probe_);
  motionChecked_ = motionChecked_ || steering().readsMotion(step);
  boxChecked_ = boxChecked_ || steering().yields(step);
  Snapshot& sample = followed_.emplace(drawSample(atomsPerRank));
  sample.readings = readings;
  return sample;
}

/// A restart may begin between two turns of its thermostat or barostat.
bool Auditor::readsAnythingNew(std::int64_t step) const {
  return !setup_.settings.minimize && probe_.fixes() == nullptr &&
         ((!motionChecked_ && steering().readsMotion(step)) ||
          (!boxChecked_ && steering().yields(step)));
}

void Auditor::followSample() {
  const std::int64_t step = probe_.status().step;
  if (!followed_ || followed_->status.step == step) return;
  const Snapshot before = *std::exchange(followed_, {});
  const Snapshot after(probe_, before.sample);
  const FixList* fixes = setup_.settings.minimize ? nullptr : probe_.fixes();
  (fixes != nullptr ? auditPlay(setup_, before, after, *fixes)
                    : auditStep(setup_, method_, before, after))
      .requireNone(step, setup_.ranks);
}

std::packaged_task<Mismatch()> Auditor::prepareForceAudit(const Snapshot& snapshot) {
  auto atoms = std::make_unique<const std::vector<AtomRecord>>(snapshot.atoms);
  std::vector<ForceAudit::Group> groups;
  // In a small box, the atoms' shells overlap so much that they are best computed together.
  const bool together = setup_.potential.hasEarlierPass() &&
                        sharedShells * static_cast<double>(atoms->size()) > atomsPerRank(setup_);
  if (together) {
    groups.push_back({*atoms, snapshot.sample});
  } else {
    for (const AtomRecord& atom : *atoms) groups.push_back({{&atom, 1}, snapshot.sample});
  }
  forces_->gather(probe_, groups);

  return std::packaged_task<Mismatch()>([this, status = snapshot.status, atoms = std::move(atoms),
                                         groups = std::move(groups)]() mutable {
    if (groups.size() == 1) return forces_->recompute(groups[0], status);
    std::vector<Mismatch> found(groups.size());
    onEachThread([&](Share share) {
      for (std::size_t k = share.first(groups.size()); k < share.end(groups.size()); ++k)
        found[k] = forces_->recompute(groups[k], status);
    });
    Mismatch first;
    for (const Mismatch& one : found) first.merge(one);
    return first;
  });
}

void Auditor::checkListAge() {
  constexpr double rounding = 1e-4;  // Å, which the lists allow for
  const double stretch = Deformation{probe_.domains().box(), probe_.status().box}.largestStretch();
  const double travel =
      probe_.longestTravel() + stretch * (setup_.potential.range() + setup_.skin) / 2;
  if (travel <= setup_.skin / 2 + rounding) return;
  throw CheckFailure(probe_.status().step,
                     fmt::format("the neighbour lists are out of date: an atom has moved {:.3g} "
                                 "Angstroms since they were built, more than half their skin",
                                 travel));
}

}  // namespace comd
