#include "checks/auditor.hpp"

#include <utility>

#include "support/threads.hpp"

namespace comd {
namespace {

double atomsPerRank(const RunSetup& setup) {
  return static_cast<double>(setup.initial.atomCount) / setup.ranks.size();
}

}  // namespace

Auditor::Auditor(const RunSetup& setup, Replay replay, AtomProbe& probe, double auditCost)
    : setup_(setup),
      replay_(replay),
      probe_(probe),
      forces_(setup),
      schedule_(setup.initial.step, atomsPerRank(setup), auditCost, setup.potential.embeds) {}

void Auditor::checkEnd(const Measurement& now) {
  settle();
  followed_ = drawSample(atomsAtEnds);
  startForceAudit(*followed_, std::launch::deferred);
  settle();
  checkListAge();
  if (atomsPerRank(setup_) <= mostAtomsToRecount) checkTotals(now);
}

VirialTensor Auditor::checkAll(std::span<const AtomRecord> atoms) {
  settle();
  std::vector<ForceAudit::Group> groups(atoms.empty() ? 0 : 1, {atoms});
  forces_.gather(probe_, groups);
  VirialTensor virial;
  const Mismatch found = atoms.empty() ? Mismatch{} : forces_.recompute(groups[0], true, &virial);
  found.requireNone(probe_.moment().step, setup_.ranks);
  return setup_.ranks.merged(virial);
}

void Auditor::beforeStep(bool isLast) {
  followSample();
  const Moment now = probe_.moment();
  if (schedule_.isDue(now)) {
    settle();
    schedule_.scheduleAfter(now.step);
    followed_ = drawSample(schedule_.atomsPerRank());
    startForceAudit(*followed_, std::launch::async);
    if (now.listsAreOldest) checkListAge();
  } else if (isLast && !followed_) {
    followed_ = drawSample(atomsAtEnds);  // this step also covers the kick that ends a run
  }
}

std::int64_t Auditor::stepsUntilNeeded() const {
  return followed_ ? 1 : schedule_.latest() - probe_.moment().step;
}

void Auditor::settle() {
  awaitForceAudit();
  followSample();
}

CheckFailure Auditor::earliest(const CheckFailure& failure) {
  try {
    awaitForceAudit();
  } catch (const CheckFailure& other) {
    if (other.step < failure.step) return other;
  }
  return failure;
}

void Auditor::awaitForceAudit() {
  if (pending_.valid()) pending_.get().requireNone(pendingStep_, setup_.ranks);
}

Snapshot Auditor::drawSample(double atomsPerRank) {
  return {probe_, Sample(probe_.moment().step, atomsPerRank * setup_.ranks.size(),
                         setup_.initial.atomCount)};
}

void Auditor::followSample() {
  const std::int64_t step = probe_.moment().step;
  if (!followed_ || followed_->moment.step == step) return;
  const Snapshot before = *std::exchange(followed_, {});
  auditStep(setup_, replay_, before, Snapshot(probe_, before.sample))
      .requireNone(step, setup_.ranks);
}

void Auditor::startForceAudit(const Snapshot& snapshot, std::launch when) {
  auto atoms = std::make_unique<const std::vector<AtomRecord>>(snapshot.atoms);
  std::vector<ForceAudit::Group> groups;
  for (const AtomRecord& atom : *atoms) groups.push_back({{&atom, 1}});
  forces_.gather(probe_, groups);

  pendingStep_ = snapshot.moment.step;
  pending_ =
      std::async(when, [this, when, sample = snapshot.sample, measured = snapshot.moment.measured,
                        atoms = std::move(atoms), groups = std::move(groups)]() mutable {
        if (when == std::launch::async) omp_set_num_threads(1);  // the others are taking steps
        std::vector<Mismatch> found(groups.size());
        onEachThread([&](Share share) {
          for (std::size_t k = share.first(groups.size()); k < share.end(groups.size()); ++k)
            found[k] = forces_.recompute(groups[k], measured);
        });
        Mismatch first;
        for (const Mismatch& one : found)
          first.merge({sample.ticket(one.atom), one.atom, one.reason});
        return first;
      });
}

void Auditor::checkListAge() {
  constexpr double rounding = 1e-4;  // Å, which the lists allow for
  const double travel = setup_.ranks.max(probe_.longestTravel());
  if (travel <= setup_.skin / 2 + rounding) return;
  throw CheckFailure(probe_.moment().step,
                     fmt::format("the neighbour lists are out of date: an atom has moved {:.3g} "
                                 "Angstroms since they were built, more than half their skin",
                                 travel));
}

void Auditor::checkTotals(const Measurement& now) {
  const PlainStep plain(setup_);
  RowTally host;
  for (auto [atom, result] : probe_.atoms()) {
    host.potential += WideSum(result.energy);
    host.kinetic += WideSum(0.5 * plain.massOf(atom) * dot(atom.velocity, atom.velocity));
    host.virial += WideSum(result.virial);
    atom.position = setup_.domains.box().wrap(atom.position);
    host.checksum += stateHash(atom);
  }
  host = setup_.ranks.merged(host);
  const auto require = [&](const char* what, auto found, auto recounted) {
    if (found == recounted) return;
    throw CheckFailure(now.step,
                       fmt::format("the {} is {}, but the host finds {}", what, found, recounted));
  };
  require("potential energy", now.potential, host.potential.value());
  require("kinetic energy", now.kinetic, host.kinetic.value());
  require("virial", now.virial, host.virial.value() / 2);
  require("sum of the atoms' hashes", now.checksum, host.checksum);
}

}  // namespace comd
