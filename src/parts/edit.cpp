#include "parts/edit.hpp"

#include "parts/groups.hpp"

namespace comd {

void Source::check(const Premises& premises) const {
  require(atoms.isRegion(), "new atoms need a region, and not a group or an element");
  for (const std::string& group : groups) {
    if (groupBit(premises.settings.groups, group) == 0)
      throw InputError("there is no group '{}'", group);
  }
}

std::vector<std::uint64_t> idsOf(Meter& meter, const Selection& atoms,
                                 std::optional<std::uint64_t> most, std::uint64_t key) {
  Selection candidates = atoms;
  if (most) {  // few need come to the host, unless the draw leaves too few
    const auto count = static_cast<double>(countOf(meter, atoms));
    const Selection some =
        atoms & Selection::byChance((2 * static_cast<double>(*most) + 50) / count, key);
    if (countOf(meter, some) >= *most) candidates = some;
  }
  std::vector<std::uint64_t> ids;
  for (const AtomRecord& atom : meter.gauges.atoms(meter.selecting(candidates)))
    ids.push_back(atom.state.id);
  ids = meter.setup.ranks.gathered<std::uint64_t>(ids);
  if (most && *most < ids.size()) {
    std::ranges::sort(ids, {}, [&](std::uint64_t id) { return Draw::ticket(key, id); });
    ids.resize(*most);
  }
  std::ranges::sort(ids);
  return ids;
}

std::vector<AtomState> statesOf(Meter& meter, const Selection& atoms) {
  std::vector<AtomState> states;
  for (const AtomRecord& atom : meter.gauges.atoms(meter.selecting(atoms)))
    states.push_back(wrapped(atom.state, meter.space.box));
  states = meter.setup.ranks.gathered<AtomState>(states);
  std::ranges::sort(states, {}, &AtomState::id);
  return states;
}

Region boundsInBox(const Selection& region, const Meter& meter) {
  const Region own = region.bounds();
  Region bounds = own.within(Region::around(meter.outline.cell).shifted(meter.outline.corner));
  for (int axis = 0; axis < 3; ++axis) {
    if (meter.space.box.periodic()[axis]) continue;
    if (own.low[axis] > -Box::longestEdge) bounds.low[axis] = own.low[axis];
    if (own.high[axis] < Box::longestEdge) bounds.high[axis] = own.high[axis];
  }
  return bounds;
}

Selection nearRegion(const Selection& region, double distance, const Meter& meter) {
  const Region bounds = boundsInBox(region, meter);
  const Vec3 half = bounds.size() * 0.5;
  if (meter.space.box.isTilted()) return {};
  return Selection::near(bounds.low + half, lengthOf(half) + distance);
}

bool isInBox(const Vec3& place, const Meter& meter) {
  constexpr double rounding = 1e-6;  // of an edge, as in LAMMPS
  const Vec3 fractions = times(inverse(meter.space.box.cell()), place - meter.space.corner);
  for (int axis = 0; axis < 3; ++axis) {
    if (meter.space.box.periodic()[axis] &&
        !(fractions[axis] >= -rounding && fractions[axis] < 1 - 2 * rounding))
      return false;
  }
  return true;
}

Vec3 randomPlace(const Selection& region, const Meter& meter, StepStream& stream) {
  constexpr int mostTries = 1'000'000;
  const Region bounds = boundsInBox(region, meter);
  for (int tries = 0; tries < mostTries; ++tries) {
    Vec3 place;
    for (int axis = 0; axis < 3; ++axis)
      place[axis] = bounds.low[axis] + stream.uniform() * bounds.size()[axis];
    if (region.contains(place, meter.space) && isInBox(place, meter)) return place;
  }
  throw PartFailed("the region for new atoms has no room inside the box");
}

}  // namespace comd
