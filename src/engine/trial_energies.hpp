// An atom's energy during a Monte Carlo trial, with the very bits that a pass would give it.
//
// EAM's sums are integers, so a visit only adds to them what the search has noted. A site energy's
// are not, so its whole formula runs again for each trial.
#pragma once

#include "engine/trial_visits.hpp"
#include "physics/passes.hpp"
#include "physics/site_evaluator.hpp"

namespace comd {

/// An atom's ρ and Σφ, as DensityPass has them.
struct EamSums {
  std::uint64_t density = 0, energy = 0;

  COMD_INLINE void add(const EamSums& other, std::uint64_t mask = ~0ULL) {
    density += other.density & mask;
    energy += other.energy & mask;
  }
};

/// What each visit adds to an atom's sums. An atom that is marked has sums as either species, and
/// its visit to itself brings the whole of the new ones.
struct EamNotes {
  struct Sums {
    EamSums unchanged, changed;
    bool isMarked;
  };

  EamSums *toUnchanged, *toChanged;  // by record
  EamSums* beforeDraw;               // by atom

  COMD_INLINE void clear(std::uint32_t record) const {
    toUnchanged[record] = toChanged[record] = {};
  }
  /// Several threads add up a site's visit to itself.
  COMD_INLINE void share(std::uint32_t own, const Sums& part) const {
    AtomicSum::add(toChanged[own].density, part.changed.density);
    AtomicSum::add(toChanged[own].energy, part.changed.energy);
  }
  COMD_INLINE Sums start(std::size_t i, Mark mark) const { return {beforeDraw[i], {}, bool(mark)}; }
  COMD_INLINE void addTo(Sums& sums, std::uint32_t record, std::uint64_t mask) const {
    sums.unchanged.add(toUnchanged[record], mask);
    if (sums.isMarked) sums.changed.add(toChanged[record], mask);
  }
  COMD_INLINE void finish(std::size_t i, const Sums& sums, bool hasChanged) const {
    beforeDraw[i] = hasChanged ? sums.changed : sums.unchanged;
  }
};

template <class Potential>
struct EamEnergies {
  using Real = typename Potential::Real;
  using Word = WordOf<Real>;

  struct Notes : EamNotes {
    DensityPass<Potential, true> pass;

    /// Notes what the change of j does to the neighbours in `count` records, and adds those pairs
    /// to its `own` new sums. A CPU finds a batch of their distances at once, in vectors.
    template <int Batch>
    COMD_INLINE void take(const TrialScene& scene, std::uint32_t j, const std::uint32_t* neighbors,
                          std::uint32_t first, int count, Sums& own, FaultReport& fault) const {
      const AtomView& atoms = scene.atoms;
      const Site<Real> site = siteOf(pass, atoms, j);
      const Real newTag = tagOf(scene.marks[j]);
      std::array<Real, Batch> squared, inverse, fraction;
      std::array<int, Batch> interval;
      for (int k = 0; k < Batch; ++k)
        squared[k] =
            makePair(site, siteOf(pass, atoms, neighbors[first + lesser(k, count - 1)])).squared;
      for (int k = 0; k < Batch; ++k) {
        const Radial<Real> r = pass.potential.locate(squared[k]);
        inverse[k] = r.inverse;
        interval[k] = r.interval;
        fraction[k] = r.fraction;
      }
      for (int k = 0; k < count; ++k) {
        const std::uint32_t i = neighbors[first + k];
        const Mark mark = scene.marks[i];
        if (squared[k] > pass.potential.cutoffSquared) {
          clear(first + k);
          continue;
        }
        const Radial<Real> r{inverse[k], interval[k], fraction[k]};
        Real share = 0;
        const auto after = change({{}, squared[k], site.tag, pass.tag(atoms, i)}, r, newTag,
                                  toUnchanged[first + k], share);
        own.changed.add({after[1], after[2]});
        if (mark)
          change({{}, squared[k], site.tag, tagOf(mark)}, r, newTag, toChanged[first + k], share);
        if (!(share < 1)) fault.merge(FaultReport(Fault::outOfRange, atoms.id[lesser(i, j)]));
      }
    }
    /// Of the other atom's sums. Returns the changed atom's new terms, and raises the `share` that
    /// any term has of its range.
    COMD_INLINE auto change(Pair<Real> pair, const Radial<Real>& r, Real newTag, EamSums& ofOther,
                            Real& share) const {
      const DirectReader<decltype(pass.table())> reader{pass.table()};
      const auto before = pass.terms(pair, r, true, reader);
      pair.myTag = newTag;
      const auto after = pass.terms(pair, r, true, reader);
      ofOther =
          EamSums{Word(after.other[1] - before.other[1]), Word(after.other[2] - before.other[2])};
      share = greater(share, after.checked);
      return after.mine;
    }
    COMD_INLINE Real tagOf(Mark mark) const {
      const std::uint8_t species = mark.species();
      return pass.potential.tag(1, &species);
    }

    /// From the passes' results. The energy is rounded far more finely than Σφ's grid.
    COMD_INLINE void takeUp(const AtomView& atoms, std::size_t i) const {
      const double embedded = pass.potential.embedding(atoms.species[i], atoms.density[i]).energy;
      beforeDraw[i] = {pass.density.nearest(atoms.density[i]),
                       pass.energy.nearest(2 * (atoms.energy[i] - embedded))};
    }
  } notes;

  struct Loaded {
    std::uint32_t index, species;
    static constexpr bool fits = true;
  };
  COMD_INLINE Loaded load(const TrialScene& scene, std::uint32_t i, bool /*isNeeded*/,
                          std::size_t /*worker*/, int& /*rowsNeeded*/) const {
    return {i, scene.atoms.species[i]};
  }

  COMD_INLINE double during(const TrialScene& scene, const Loaded& atom, std::uint32_t trial,
                            const EamNotes::Sums& total) const {
    const auto& pass = notes.pass;
    const bool hasChanged = total.isMarked && scene.hasChanged(atom.index, trial);
    const EamSums sums = hasChanged ? total.changed : total.unchanged;
    const int species = hasChanged ? scene.marks[atom.index].species() : atom.species;
    const double rho = pass.density.value(static_cast<Word>(sums.density));
    return pass.energyOf(pass.potential.embedding(species, rho).energy,
                         static_cast<Word>(sums.energy));
  }
};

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
