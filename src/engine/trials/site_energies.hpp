// An atom's site energy during a trial. Its sums depend on their order, so its whole formula runs
// again for each trial, and there is nothing to note of a visit.
#pragma once

#include "engine/trials/scene.hpp"
#include "physics/site_evaluator.hpp"

namespace comd {

struct NoNotes {
  struct Sums {};

  template <int Batch, class... Arguments>
  COMD_INLINE void take(const Arguments&... /*arguments*/) const {}
  COMD_INLINE void clear(std::uint32_t /*record*/) const {}
  COMD_INLINE void share(std::uint32_t /*record*/, Sums /*part*/) const {}
  COMD_INLINE Sums start(std::size_t /*i*/, Mark /*mark*/) const { return {}; }
  COMD_INLINE void addTo(Sums& /*total*/, std::uint32_t /*record*/, std::uint64_t /*mask*/) const {}
  COMD_INLINE void finish(std::size_t /*i*/, Sums /*total*/, bool /*hasChanged*/) const {}
};

/// Each worker's memory for an atom and up to `rows` − 1 neighbours. `lanes` workers interleave.
template <class Real>
struct SiteRooms {
  Site<Real>* sites;
  std::uint32_t* members;
  Slots<Real>* slots;
  Real* notes;
  int rows, slotRows, noteRows, lanes;

  template <class T>
  COMD_INLINE Rows<T> of(std::size_t worker, T* all, int each) const {
    const std::size_t lane = worker % lanes;
    return {all + (worker - lane) * each + lane, lanes};
  }
};

/// Slot 0 is the atom, and its neighbours follow in their fixed order.
template <class Real>
struct LoadedSites {
  Rows<Site<Real>> sites;
  Rows<std::uint32_t> members;
  SlotList<Real> listed;
  Workspace<Real> workspace;
  int count = 0;
  bool fits = true;

  COMD_INLINE Site<Real> gather(const Slots<Real>& slot) const { return sites[slot[0]]; }
};

/// By `comesBefore`.
COMD_INLINE void sortNeighbors(const AtomView& atoms, const Rows<std::uint32_t>& list, int count) {
  for (int next = 1; next < count; ++next) {
    const std::uint32_t j = list[next];
    const auto key = static_cast<std::uint32_t>(atoms.id[j]);
    int row = next;
    for (; row > 0; --row) {
      const std::uint32_t k = list[row - 1];
      const auto other = static_cast<std::uint32_t>(atoms.id[k]);
      if (other < key || (other == key && comesBefore(atoms.id[k], atoms.position[k], atoms.id[j],
                                                      atoms.position[j])))
        break;
      list[row] = k;
    }
    list[row] = j;
  }
}

template <class Formula>
struct SiteEnergies {
  using Real = typename Formula::Real;

  Formula formula;
  SiteRooms<Real> rooms;
  NoNotes notes{};

  COMD_INLINE LoadedSites<Real> load(const TrialScene& scene, std::uint32_t i, bool isNeeded,
                                     std::size_t worker, int& rowsNeeded) const {
    const int rows = rooms.rows;
    const Rows<Slots<Real>> slots = rooms.of(worker, rooms.slots, rooms.slotRows);
    LoadedSites<Real> atom{
        rooms.of(worker, rooms.sites, rows),
        rooms.of(worker, rooms.members, rows),
        {{slots.first, slots.stride}, 0},
        {{slots.from(rows), slots.from(rows + Workspace<Real>::shortlistRows(rows))},
         rooms.of(worker, rooms.notes, rooms.noteRows)}};
    atom.members[0] = i;
    int count = 0;
    const auto take = [&](std::uint32_t j) {
      if (++count < rows) atom.members[count] = j;
    };
    if (isNeeded) scene.findNeighbors({i, cellOfOwn(scene.search, i)}, take);
    rowsNeeded = greater(rowsNeeded, count + 1);
    atom.fits = count < rows;
    if (!atom.fits) count = 0;
    sortNeighbors(scene.atoms, atom.members.from(1), count);
    atom.count = count + 1;
    for (int slot = 0; slot <= count; ++slot)
      atom.sites[slot] = Site<Real>::at(scene.atoms.position[atom.members[slot]], 0);
    atom.listed.size = mostInWarp(count);
    for (int row = 0; row < atom.listed.size; ++row)
      slots[row] = {static_cast<std::uint16_t>(row < count ? row + 1 : 0)};
    return atom;
  }

  COMD_INLINE double during(const TrialScene& scene, const LoadedSites<Real>& atom,
                            std::uint32_t trial, NoNotes::Sums /*total*/) const {
    for (int slot = 0; slot < atom.count; ++slot)
      atom.sites[slot].tag =
          SiteTag::of<Real>(0, scene.speciesOf(atom.members[slot], trial), false);
    OnlyEnergy noForces;
    return formula(Environment<Real, LoadedSites<Real>>(atom, {0}, atom.listed, atom.workspace),
                   noForces)
        .energy;
  }
};

}  // namespace comd
