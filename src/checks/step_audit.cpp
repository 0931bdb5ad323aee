#include "checks/step_audit.hpp"

#include <algorithm>

#include "checks/tallies.hpp"
#include "physics/trails.hpp"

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

/// The course that the step should have taken, given what was read off the atoms.
Course courseOf(const RunSetup& setup, const PlainMethod& method, const Moment& before,
                const Moment& after) {
  const Steering steering(setup.method, setup.precision, setup.initial.freedom(),
                          method.motionEvery);
  const auto require = [&](bool holds, const std::string& reason) {
    if (!holds) throw CheckFailure(after.step, reason);
  };
  const Readings& readings = after.course.readings;
  require(readings.motion.has_value() == steering.readsMotion(before.step) &&
              readings.virial.has_value() == steering.readsVirial(before.step),
          "the thermostat or barostat has acted at the wrong step");
  const double time = before.clock.timeAt(before.step, setup.method.timeStep);
  const Course course = steering.course(before.step, time, before.box, readings);
  require(course.box == after.box,
          fmt::format("the box is {}, but the host finds {}", inFull(after.box.cell()),
                      inFull(course.box.cell())));
  return course;
}

/// A face that was miscounted shows as a leap across the box.
std::string trailProblem(const AtomState& start, const Box& before, const AtomState& end,
                         const Box& after) {
  const Triangle strain = strainBetween(before.cell(), after.cell());
  const auto carried = [&](const Vec3& p) { return before == after ? p : p + times(strain, p); };
  if (end.trail.origin != carried(start.trail.origin))
    return disagreement("origin", inFull(end.trail.origin), inFull(carried(start.trail.origin)));
  const Vec3 from = carried(unwrappedPosition(start, before)), to = unwrappedPosition(end, after);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(to[axis] - from[axis]) > 1.01 * longestMove)
      return fmt::format("unwrapped, {{atom}} has leapt from {} to {}", inFull(from), inFull(to));
  }
  return {};
}

}  // namespace

Mismatch auditStep(const RunSetup& setup, const PlainMethod& method, const Snapshot& before,
                   const Snapshot& after) {
  const bool descends = setup.method.minimize.has_value();
  const Course course = descends ? Course{} : courseOf(setup, method, before.moment, after.moment);
  const PlainStep last(setup, before.moment.course), plain(setup, course);
  const auto compare = [&](const AtomRecord& start, const AtomRecord& end) -> std::string {
    const Vec3 position = after.moment.box.wrap(end.state.position);
    AtomState host = start.state;
    if (descends) {  // an iteration is many moves, of which the host knows only who must stay put
      const bool stays = host.held == heldWholly && !setup.method.load;
      host.position = stays ? before.moment.box.wrap(host.position) : position;
    } else {
      if (before.moment.kickOwed) last.halfKick(host, start.result.force);
      plain.deform(host, before.moment.box);
      method.replay(plain, host, start.result.force, before.moment.step);
      if (!after.moment.kickOwed) plain.halfKick(host, end.result.force);
    }

    if (end.state.held != host.held)
      return disagreement("mask of held axes", end.state.held, host.held);
    if (end.state.species != host.species)
      return disagreement("species", end.state.species, host.species);
    if (position != host.position)
      return disagreement("position", inFull(position), inFull(host.position));
    if (end.state.velocity != host.velocity)
      return disagreement("velocity", inFull(end.state.velocity), inFull(host.velocity));
    if (!setup.trails || (descends && setup.method.load)) return {};
    return trailProblem(start.state, before.moment.box, end.state, after.moment.box);
  };

  const std::vector<Sighting> sightings = pairUp(before, after, setup.ranks);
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

}  // namespace comd
