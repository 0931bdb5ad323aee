#include "setup/overlaps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "checks/column_search.hpp"
#include "domain/decomposition.hpp"
#include "parallel/delivery.hpp"

namespace comd {
namespace {

constexpr double closestInMotion = 0.5;  // Å; a hydrogen molecule's bond is 0.74
constexpr double closestToMinimize = 0.02;

struct Overlap {
  std::uint64_t line = UINT64_MAX, otherLine = 0;
  double distance = 0;

  auto operator<=>(const Overlap&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// The earliest of a share of the atoms, whose ids are their lines.
Overlap firstOverlap(const std::vector<AtomState>& atoms, const ColumnSearch& search, Share share) {
  std::vector<Neighbor> close;
  const auto overlaps = [&](std::size_t i) {
    search(i, close);
    return !close.empty();
  };
  std::vector<std::size_t> order(share.end(atoms.size()) - share.first(atoms.size()));
  std::iota(order.begin(), order.end(), share.first(atoms.size()));
  if (std::ranges::none_of(order, overlaps)) return {};

  // Listing all pairs would take quadratic time where the atoms lie in a heap.
  close.clear();
  std::ranges::sort(order, {}, [&](std::size_t i) { return atoms[i].id; });
  const std::uint64_t line = atoms[*std::ranges::find_if(order, overlaps)].id;
  Overlap first;
  for (const std::size_t image : order) {
    close.clear();
    if (atoms[image].id == line) search(image, close);
    for (const Neighbor& neighbor : close) {
      const Vec3 separation = atoms[neighbor.atom].position - atoms[image].position;
      first = std::min(first, {line, atoms[neighbor.atom].id, lengthOf(separation)});
    }
  }
  return first;
}

/// Each rank gets the atoms of a brick, and those around it within `distance`. `stateOf` gives an
/// item's id and wrapped position. All but the brick's own are marked as held.
template <class Item>
std::vector<AtomState> withSurroundings(const std::vector<Item>& items, const Box& box,
                                        const Region& extent, double distance,
                                        const Communicator& ranks, const auto& stateOf) {
  const Decomposition parts(box, chooseGrid(ranks.size(), extent.size(), distance), {}, extent);
  return deliver<AtomState>(ranks, items, [&](const Item& item, auto& outbox) {
    const AtomState atom = stateOf(item);
    const Vec3& position = atom.position;
    const int owner = parts.owner(position);
    if (parts.region(owner).grown(-distance).contains(position))
      return outbox[owner].push_back(atom);
    for (const auto& [rank, shift, count] :
         parts.overlapping(Region{position, position}.grown(distance))) {
      AtomState& copy = outbox[rank].emplace_back(atom);
      copy.position = position - shift;
      copy.held = rank == owner && shift == Vec3{} ? 0 : heldWholly;
    }
  });
}

[[noreturn]] void refusePair(const std::string& pair, double distance, const auto& withPlace) {
  const bool canBeParted = distance > closestToMinimize;
  throw AtomsOverlap(withPlace(fmt::format("{}: they are {:.3g} Angstroms apart{}", pair, distance,
                                           canBeParted ? "; --minimize would part them" : "")),
                     canBeParted);
}

}  // namespace

double overlapDistance(const Settings& settings) {
  return settings.minimize ? closestToMinimize : closestInMotion;
}

std::vector<ClosePair> closePairs(const std::vector<AtomState>& atoms, const Space& space,
                                  double distance, const Communicator& ranks) {
  const Box& box = space.box;
  const auto stateOf = [&](const AtomState& atom) {
    const Box::Wrapped place = box.split(box.snap(atom.position - space.corner));
    return AtomState{
        .id = atom.id, .position = place.inside, .origin = atom.position, .groups = atom.groups};
  };
  Bounds bounds;
  for (const AtomState& atom : atoms) bounds.add(stateOf(atom).position);
  const std::vector<AtomState> near =
      withSurroundings(atoms, box, box.extent(ranks.merged(bounds)), distance, ranks, stateOf);
  const ColumnSearch search(near, distance);
  std::vector<ClosePair> pairs;
  std::vector<Neighbor> close;
  for (std::size_t i = 0; i < near.size(); ++i) {
    close.clear();
    if (near[i].held == 0) search(i, close);
    for (const Neighbor& neighbor : close) {
      const AtomState &one = near[i], &other = near[neighbor.atom];
      const Vec3 shift = (other.position - one.position) - (other.origin - one.origin);
      pairs.push_back({one.id, other.id, one.groups, other.groups, dot(shift, shift) > 0.25});
    }
  }
  return pairs;
}

void refuseOverlaps(const std::vector<AtomState>& added, std::vector<AtomState> others,
                    std::uint64_t firstAdded, const Settings& settings, const AtomNames& names,
                    const Communicator& ranks) {
  others.insert(others.end(), added.begin(), added.end());
  const ColumnSearch search(others, overlapDistance(settings));
  Overlap first;
  std::vector<Neighbor> close;
  for (std::size_t i = 0; i < others.size(); ++i) {
    close.clear();
    if (others[i].id >= firstAdded) search(i, close);
    for (const Neighbor& neighbor : close) {
      const Vec3 separation = others[neighbor.atom].position - others[i].position;
      first = std::min(first, {others[i].id, others[neighbor.atom].id, lengthOf(separation)});
    }
  }
  first = ranks.min(first);
  if (first == Overlap{}) return;
  refusePair(fmt::format("atom {} of those that are added overlaps {}", first.line - firstAdded,
                         names.nameOf(first.otherLine, ranks)),
             first.distance, std::identity{});
}

void refuseOverlaps(const Structure& structure, const StructureCell& cell, const std::string& name,
                    const Settings& settings, const AtomNames& names, const Communicator& ranks) {
  const double distance = overlapDistance(settings);
  const Box box = cell.box();
  Bounds bounds;
  if (box.periodic() != allAxes) {
    for (const StructureAtom& atom : structure.atoms) bounds.add(cell.wrapped(box, atom.position));
  }
  const Region extent = box.extent(ranks.merged(bounds));
  if (!box.reaches(extent))
    throw InputError("{}: some atoms lie too far from the origin along an open axis", name);
  const std::vector<AtomState> atoms = withSurroundings(
      structure.atoms, box, extent, distance, ranks, [&](const StructureAtom& atom) {
        return AtomState{.id = atom.line, .position = cell.wrapped(box, atom.position)};
      });
  const ColumnSearch search(atoms, distance);
  std::vector<Overlap> found(freeThreads());
  onEachThread([&](Share share) { found[share.index] = firstOverlap(atoms, search, share); });
  const Overlap first = ranks.min(std::ranges::min(found));
  if (first == Overlap{}) return;

  const auto nameOn = [&](std::uint64_t line) {
    const auto atom = std::ranges::find(structure.atoms, line, &StructureAtom::line);
    return names.nameOf(ranks.max(atom == structure.atoms.end() ? 0 : atom->id), ranks);
  };
  const std::string earlier = nameOn(first.line);
  const std::string later = nameOn(first.otherLine);
  const std::string pair = fmt::format("{} overlaps {}", later, earlier);
  if (structure.isCallers) refusePair(pair, first.distance, std::identity{});
  refusePair(fmt::format("{} on line {}", pair, first.line), first.distance,
             [&](const std::string& reason) {
               return std::string(LineError(name, first.otherLine, reason).what());
             });
}

}  // namespace comd
