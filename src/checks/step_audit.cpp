#include "checks/step_audit.hpp"

#include <algorithm>

#include "checks/tallies.hpp"
#include "physics/unwrapping.hpp"

namespace comd {
namespace {

struct Sighting {
  AtomRecord atom;
  bool later;
};

/// Brings both sightings of each atom to one rank, side by side and in order of time.
std::vector<Sighting> pairUp(const Snapshot& before, const Snapshot& after,
                             const Communicator& ranks) {
  std::map<int, std::vector<Sighting>> outgoing;
  for (const Snapshot* snapshot : {&before, &after}) {
    for (const AtomRecord& atom : snapshot->atoms) {
      const auto rank = static_cast<int>(scramble(atom.state.id) % ranks.size());
      outgoing[rank].push_back({atom, snapshot == &after});
    }
  }
  std::vector<Sighting> sightings = ranks.route(outgoing);
  std::ranges::sort(sightings, {},
                    [](const Sighting& seen) { return std::pair(seen.atom.state.id, seen.later); });
  return sightings;
}

/// The pressure above its target, in GPa: the atoms as an ideal gas, with the box as one more, less
/// the pull of their pairs.
Triangle plainExcess(const RunSetup& setup, const PressureControl& control,
                     const StepStatus& before, const Triangle& virial) {
  const double kT = units::boltzmann * setup.settings.temperatureAt(before.step);
  Triangle excess;
  double axes = 0;
  for (int k = 0; k < componentCount; ++k) {
    if (!control.yields[k]) continue;
    const double gas = k < 3 ? static_cast<double>(setup.initial.dof().free[k] + 1) * kT : 0;
    excess[k] = (gas - virial[k]) / before.box.volume() * units::gigapascals;
    if (k < 3) excess[k] -= control.pressure;
    if (k < 3) axes += 1;
  }
  if (control.couple != "iso") return excess;
  const double mean = trace(excess) / axes;
  for (int k = 0; k < 3; ++k) excess[k] = control.yields[k] ? mean : 0;
  return excess;
}

/// The plan that the step should have taken. Throws CheckFailure if it went by other readings, or
/// came to another box.
StepPlan planOf(const RunSetup& setup, const PlainMethod& method, const Snapshot& start,
                const StepStatus& after) {
  const auto fail = [&](const char* what, const auto& found, const auto& host) {
    throw CheckFailure(after.step,
                       fmt::format("{} is {}, but the host finds {}", what, found, host));
  };
  const StepStatus& before = start.status;
  const Readings &read = after.plan.readings, &host = start.readings;
  if (read.motion.has_value() != host.motion.has_value() ||
      read.virial.has_value() != host.virial.has_value())
    throw CheckFailure(after.step, "the thermostat or barostat has acted at the wrong step");
  if (read.motion && host.motion && read.motion->kinetic.value() != host.motion->kinetic.value())
    fail("the kinetic energy that was read", read.motion->kinetic.value(),
         host.motion->kinetic.value());
  if (read.virial && host.virial && read.virial != host.virial)
    fail("the virial that was read", inFull(*read.virial), inFull(*host.virial));
  if (const auto& used = after.plan.excess; used && host.virial && setup.settings.pressureControl) {
    const Triangle excess =
        plainExcess(setup, *setup.settings.pressureControl, before, *host.virial);
    const double scale =
        1 + std::abs(setup.settings.pressureControl->pressure) + std::sqrt(dot(excess, excess));
    if (std::sqrt(dot(*used - excess, *used - excess)) > 1e-9 * scale)
      fail("the barostat's excess pressure", inFull(*used), inFull(excess));
  }
  const double time = before.clock.timeAt(before.step, setup.settings.timeStep);
  const StepPlan plan = steeringOf(setup, method).plan(before.step, time, before.box, host);
  if (plan.box != after.box) fail("the box", inFull(after.box.cell()), inFull(plan.box.cell()));
  return plan;
}

/// Of the columns that wrapping leaves alone. A method that writes one must replay that too.
std::string otherColumnProblem(const AtomState& found, const AtomState& host) {
  for (const ColumnInfo& column : allColumns()) {
    if (!column.isState() || column.column == Column::position || column.column == Column::origin ||
        column.column == Column::image)
      continue;
    for (int axis = 0; axis < column.arrays; ++axis) {
      const double theirs = column.numberOf(found, axis), ours = column.numberOf(host, axis);
      if (theirs != ours) return disagreement(column.name, theirs, ours);
    }
  }
  return {};
}

/// A face that was miscounted shows as a leap across the box.
std::string unwrappingProblem(const AtomState& start, const Box& before, const AtomState& end,
                              const Box& after) {
  const Triangle strain = displacementGradient(before.cell(), after.cell());
  const auto carried = [&](const Vec3& p) { return before == after ? p : p + times(strain, p); };
  if (end.origin != carried(start.origin))
    return disagreement("origin", inFull(end.origin), inFull(carried(start.origin)));
  const Vec3 from = carried(unwrappedPosition(start, before)), to = unwrappedPosition(end, after);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(to[axis] - from[axis]) > 1.01 * longestMove)
      return fmt::format("unwrapped, {{atom}} has leapt from {} to {}", inFull(from), inFull(to));
  }
  return {};
}

using Compare = std::function<std::string(const AtomRecord& start, const AtomRecord& end)>;

Mismatch compareEach(const Snapshot& before, const Snapshot& after, const Communicator& ranks,
                     const Compare& compare) {
  const std::vector<Sighting> sightings = pairUp(before, after, ranks);
  Mismatch first;
  for (auto seen = sightings.begin(); seen != sightings.end();) {
    const std::uint64_t id = seen->atom.state.id;
    const auto next = std::find_if(
        seen, sightings.end(), [&](const Sighting& other) { return other.atom.state.id != id; });
    const bool isPair = next - seen == 2 && !seen[0].later && seen[1].later;
    first.merge({before.sample.ticket(id), id,
                 isPair ? compare(seen[0].atom, seen[1].atom) : "{atom} was lost or doubled"});
    seen = next;
  }
  return first;
}

std::string motionProblem(const AtomState& found, const AtomState& host, const Box& box) {
  if (found.held != host.held) return disagreement("mask of held axes", found.held, host.held);
  if (found.species != host.species) return disagreement("species", found.species, host.species);
  if (box.wrap(found.position) != box.wrap(host.position))
    return disagreement("position", inFull(box.wrap(found.position)),
                        inFull(box.wrap(host.position)));
  if (found.velocity != host.velocity)
    return disagreement("velocity", inFull(found.velocity), inFull(host.velocity));
  return {};
}

}  // namespace

Steering steeringOf(const RunSetup& setup, const PlainMethod& method) {
  return {setup.settings, setup.initial.dof(), method.motionEvery};
}

Readings readPlainly(const RunSetup& setup, const Steering& steering, AtomProbe& probe) {
  Readings readings;
  const StepStatus now = probe.status();
  if (steering.readsMotion(now.step)) {
    PlainMotion add{.owedTime = now.kickOwed ? 0.5 * now.plan.timeStep : 0};
    for (std::uint32_t species = 0; species < setup.potential.elements.size(); ++species)
      add.masses[species] = massOf(setup, {.species = species});
    readings.motion = probe.addUp(add);
  }
  if (steering.readsVirial(now.step)) readings.virial = probe.addUp(PlainStress{}).value() * 0.5;
  return readings;
}

Mismatch auditPlay(const RunSetup& setup, const Snapshot& before, const Snapshot& after,
                   const FixList& fixes) {
  const auto fail = [&](const char* reason) { throw CheckFailure(after.status.step, reason); };
  if (!before.play) fail("the fixes have gone on where the host finds that they cannot");
  const FixPlan& plan = before.play->plan;
  if (plan.readings != fixes.readings())
    fail("a sum that the fixes have read of the atoms is not what the host finds");
  if (plan.space != after.status.space() || plan.outline != fixes.outline())
    fail("the fixes have come to another box than the host finds");
  const Box& box = after.status.box;
  return compareEach(
      before, after, setup.ranks, [&](const AtomRecord& start, const AtomRecord& end) {
        const AtomState host = wrapped(before.play->on(start, setup), box),
                        found = wrapped(end.state, box);
        if (std::string problem = motionProblem(found, host, box); !problem.empty()) return problem;
        if (setup.settings.unwraps && (found.image != host.image || found.origin != host.origin))
          return std::string("unwrapped, {atom} is not where the host finds it");
        return otherColumnProblem(found, host);
      });
}

Mismatch auditStep(const RunSetup& setup, const PlainMethod& method, const Snapshot& before,
                   const Snapshot& after) {
  const bool descends = setup.settings.minimize.has_value();
  const StepPlan plan = descends ? StepPlan{} : planOf(setup, method, before, after.status);
  const PlainStep last(setup, before.status.plan), plain(setup, plan);
  const auto compare = [&](const AtomRecord& start, const AtomRecord& end) -> std::string {
    const Vec3 position = after.status.box.wrap(end.state.position);
    AtomState host = start.state;
    if (descends) {  // an iteration is many moves, of which the host knows only who must stay put
      const bool stays = host.held == heldWholly && !setup.settings.load();
      host.position = stays ? before.status.box.wrap(host.position) : position;
    } else {
      if (before.status.kickOwed) last.halfKick(host, start.result.force);
      plain.deform(host, before.status.box);
      method.replay(plain, host, start.result.force, before.status.step);
      if (!after.status.kickOwed) plain.halfKick(host, end.result.force);
    }

    if (std::string problem = motionProblem(end.state, host, after.status.box); !problem.empty())
      return problem;
    if (std::string problem = descends ? "" : otherColumnProblem(end.state, host); !problem.empty())
      return problem;
    if (!setup.settings.unwraps || (descends && setup.settings.load())) return {};
    return unwrappingProblem(start.state, before.status.box, end.state, after.status.box);
  };

  return compareEach(before, after, setup.ranks, compare);
}

}  // namespace comd
