#include "checks/step_audit.hpp"

#include <algorithm>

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

}  // namespace

Mismatch auditStep(const RunSetup& setup, Replay replay, const Snapshot& before,
                   const Snapshot& after) {
  const PlainStep plain(setup);
  const auto compare = [&](const AtomRecord& start, const AtomRecord& end) -> std::string {
    AtomState host = start.state;
    if (before.moment.kickOwed) plain.halfKick(host, start.result.force);
    replay(plain, host, start.result.force, before.moment.step);
    if (!after.moment.kickOwed) plain.halfKick(host, end.result.force);

    const Vec3 position = setup.domains.box().wrap(end.state.position);
    if (end.state.species != host.species)
      return disagreement("species", end.state.species, host.species);
    if (position != host.position)
      return disagreement("position", inFull(position), inFull(host.position));
    if (end.state.velocity != host.velocity)
      return disagreement("velocity", inFull(end.state.velocity), inFull(host.velocity));
    return {};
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
