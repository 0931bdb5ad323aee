// How a back end works out a draw of Monte Carlo trials. A trial *visits* each atom whose energy it
// may change: its own, and those within the potential's range of them. Plainly:
//
//   for each own atom
//     for each trial that visits it, in their order
//       add to that trial's change what it would do to this atom's energy
//       if the trial is accepted, go on from there
//
// A rank has all neighbours of its own atoms, so only the trials' changes are added up over the
// ranks. A box may be so small that one trial visits an atom from several of its images.
//
// `Energies` is one of the two kinds in trial_energies.hpp.
#pragma once

#include "engine/cell_neighbors.hpp"
#include "parts/trial_machine.hpp"
#include "physics/environment.hpp"

namespace comd {

/// The threads that share a marked site, and that work on atoms in step: a GPU's warp, or one.
template <Backend B>
inline constexpr int trialLanes = B::runLength > 1 ? 1 : 32;

/// The trial that an atom or a ghost is in, and the species that it would get.
struct Mark {
  std::uint32_t word = 0;  // 0 for none

  COMD_INLINE static Mark of(const Proposal& p) { return {(p.trial + 1) << 8 | p.species}; }
  COMD_INLINE explicit operator bool() const { return word != 0; }
  /// Without one, it is later than any.
  COMD_INLINE std::uint32_t trial() const { return (word >> 8) - 1; }
  COMD_INLINE std::uint8_t species() const { return static_cast<std::uint8_t>(word); }
};

/// What a round takes a trial's outcome to be.
struct Guess {
  bool isAccepted;
  bool isNew;  // the round before took it to be the other

  /// All ones if it is accepted. A branch on that would be as hard to foresee as a coin.
  COMD_INLINE std::uint64_t mask() const { return -std::uint64_t{isAccepted}; }
};

struct SiteInCell {
  std::uint32_t index, cell;
};

/// What all these kernels start from.
struct TrialScene {
  AtomView atoms;
  std::uint32_t owned;
  CellSearch search;
  double radius;  // Å
  Mark* marks;
  const Guess* guesses;
  bool isOneThread;  // which needs no atomics; they would hold up all its work before them

  /// Calls `take(j)` for a site's neighbours, or for one lane's share of them. Only own atoms count
  /// for a ghost.
  template <class Take>
  COMD_INLINE void findNeighbors(const SiteInCell& site, const Take& take, int lane = 0,
                                 int lanes = 1) const {
    const TripleArrays<double> position = atoms.position;
    const Vec3 centre = position[site.index];
    const double limit = radius * radius;
    // It tests many before it takes any, so that a CPU can do so in vectors.
    const auto look = [&](std::size_t first, std::size_t end, const auto& atomAt) {
      for (; first < end; first += 32) {
        const std::uint64_t length = lesser<std::size_t>(32, end - first);
        std::uint64_t near = 0;
        for (std::uint64_t k = 0; k < length; ++k) {
          const Vec3 separation = position[atomAt(first + k)] - centre;
          near |= std::uint64_t{dot(separation, separation) < limit} << k;
        }
        for (; near != 0; near &= near - 1) {
          const std::uint32_t j = atomAt(first + lowestBit(near));
          if (j != site.index) take(j);
        }
      }
    };
    forEachRowAround(search, site.cell, site.index < owned, look, lane, lanes);
  }

  /// While a trial is being tried.
  COMD_INLINE bool hasChanged(std::uint32_t i, std::uint32_t trial) const {
    const std::uint32_t own = marks[i].trial();
    return own == trial || (own < trial && guesses[own].isAccepted);
  }
  COMD_INLINE std::uint8_t speciesOf(std::uint32_t i, std::uint32_t trial) const {
    return hasChanged(i, trial) ? marks[i].species() : atoms.species[i];
  }
};

struct Visit {
  std::uint32_t trial;
  std::uint32_t record;  // where the search has put it
  std::int64_t change;   // quanta, of the atom's energy; a trial's first visit has all of it
};

/// A kernel that finds its rows too few does nothing that matters, and runs again with more.
struct TrialFindings {
  int rowsNeeded = 0;
  FaultReport fault;

  COMD_INLINE void merge(const TrialFindings& other) {
    rowsNeeded = greater(rowsNeeded, other.rowsNeeded);
    fault.merge(other.fault);
  }
};

/// Each marked site has so many rows of records: itself, and then its neighbours. A ghost among
/// them is not visited.
struct VisitRecords {
  const SiteInCell* sites;
  std::uint32_t* atoms;
  std::uint32_t* places;     // among that atom's visits
  std::uint32_t* neighbors;  // how many each site has
  int rows;

  /// Calls `work(record)` for one lane's share of a site's.
  template <int Lanes, class Work>
  COMD_INLINE void forEach(std::size_t item, const Work& work) const {
    const std::uint32_t site = item / Lanes, first = site * rows, last = first + neighbors[site];
    for (std::uint32_t record = first + item % Lanes; record <= last; record += Lanes) work(record);
  }
};

template <Backend B, class Notes>
struct FindNeighbors {
  TrialScene scene;
  VisitRecords found;
  Notes notes;

  COMD_INLINE void operator()(std::size_t item, TrialFindings& findings) const {
    constexpr int lanes = trialLanes<B>;
    const std::uint32_t site = item / lanes, first = site * found.rows;
    int row = 0;
    const auto take = [&](std::uint32_t j) {
      row = 1 + (lanes > 1 ? B::atomicIncrement(found.neighbors + site) : row);
      if (row < found.rows) found.atoms[first + row] = j;
    };
    scene.findNeighbors(found.sites[site], take, item % lanes, lanes);
    if (lanes == 1) found.neighbors[site] = row;
    findings.rowsNeeded = greater(findings.rowsNeeded, row + 1);
    if (item % lanes != 0) return;
    found.atoms[first] = found.sites[site].index;
    notes.clear(first);
  }
};

/// Also counts each atom's visits.
template <Backend B, class Notes>
struct NoteVisits {
  TrialScene scene;
  VisitRecords found;
  std::uint32_t* counts;
  Notes notes;

  COMD_INLINE void operator()(std::size_t item, TrialFindings& findings) const {
    constexpr int lanes = trialLanes<B>, batch = lanes > 1 ? 1 : 8;
    const std::uint32_t site = item / lanes, own = site * found.rows;
    const int count = static_cast<int>(found.neighbors[site]);
    typename Notes::Sums ownSums{};
    for (int k = item % lanes; k < count; k += batch * lanes) {
      notes.template take<batch>(scene, found.atoms[own], found.atoms, own + 1 + k,
                                 lesser(batch, count - k), ownSums, findings.fault);
    }
    notes.share(own, ownSums);
    found.forEach<lanes>(item, [&](std::uint32_t record) {
      const std::uint32_t i = found.atoms[record];
      if (i < scene.owned)
        found.places[record] = scene.isOneThread ? counts[i]++ : B::atomicIncrement(counts + i);
    });
  }
};

/// Each atom's, in the order of the trials.
struct Visits {
  const std::uint32_t* starts;
  Visit* all;

  COMD_INLINE Visit* begin(std::size_t i) const { return all + starts[i]; }
  COMD_INLINE Visit* end(std::size_t i) const { return all + starts[i + 1]; }

  COMD_INLINE void sort(std::size_t i) const {
    Visit* const first = begin(i);
    for (Visit *next = first + 1, *last = end(i); next < last; ++next) {
      const Visit visit = *next;
      Visit* place = next;
      for (; place > first && visit.trial < place[-1].trial; --place) *place = place[-1];
      *place = visit;
    }
  }
};

template <int Lanes>
struct FileVisits {
  TrialScene scene;
  VisitRecords found;
  Visits visits;

  COMD_INLINE void operator()(std::size_t item) const {
    const std::uint32_t trial = scene.marks[found.sites[item / Lanes].index].trial();
    found.forEach<Lanes>(item, [&](std::uint32_t record) {
      const std::uint32_t i = found.atoms[record];
      if (i < scene.owned) visits.begin(i)[found.places[record]] = {trial, record, 0};
    });
  }
};

/// Takes an atom through those of some visits that are accepted.
template <class Notes>
COMD_INLINE void replay(const TrialScene& scene, const Notes& notes, const Visit* visit,
                        const Visit* end, typename Notes::Sums& sums, std::int64_t& level) {
  for (; visit < end; ++visit) {
    const std::uint64_t counts = scene.guesses[visit->trial].mask();
    notes.addTo(sums, visit->record, counts);
    level += visit->change & counts;
  }
}

/// Before a round: the atoms that a trial with a new guess visits.
template <int Lanes>
struct MarkStale {
  TrialScene scene;
  VisitRecords found;
  std::uint8_t* isStale;

  COMD_INLINE void operator()(std::size_t item) const {
    if (scene.guesses[scene.marks[found.sites[item / Lanes].index].trial()].isNew)
      found.forEach<Lanes>(item, [&](std::uint32_t record) { isStale[found.atoms[record]] = 1; });
  }
};

/// One round. It works out only what follows a new guess, and corrects the trials' changes by that.
/// Each worker takes runs of atoms. On a GPU, all threads of a warp take the same turns.
template <std::size_t RunLength, class Energies>
struct FindChanges {
  TrialScene scene;
  Visits visits;
  Energies energies;
  const std::int64_t* levels;   // each atom's energy before the draw, in quanta
  std::uint64_t* changes;       // by trial
  const std::uint8_t* isStale;  // by atom
  bool isFirstRound;
  std::size_t runs, workers;

  COMD_INLINE void operator()(std::size_t worker, TrialFindings& findings) const {
    for (std::size_t run = worker; run < runs; run += workers) {
      for (std::size_t i = run * RunLength; i < (run + 1) * RunLength; ++i) {
        const bool isDue = i < scene.owned && (isFirstRound || isStale[i] != 0);
        if (anyLane(isDue)) follow(isDue ? i : 0, isDue, worker, findings);
      }
    }
  }

 private:
  COMD_INLINE Visit* firstStale(Visit* visit, const Visit* end) const {
    if (isFirstRound) return visit;
    while (visit < end && !scene.guesses[visit->trial].isNew) ++visit;
    const Visit* turned = visit;
    while (visit < end && visit->trial == turned->trial) ++visit;
    return visit;
  }

  COMD_INLINE void follow(std::uint32_t i, bool isDue, std::size_t worker,
                          TrialFindings& findings) const {
    if (isDue && isFirstRound) visits.sort(i);
    Visit* const end = isDue ? visits.end(i) : visits.begin(i);
    Visit* visit = firstStale(visits.begin(i), end);
    if (!anyLane(visit < end)) return;
    const auto atom = energies.load(scene, i, visit < end, worker, findings.rowsNeeded);
    if (!atom.fits) visit = end;
    auto sums = energies.notes.start(i, scene.marks[i]);
    std::int64_t level = levels[i];
    replay(scene, energies.notes, visits.begin(i), visit, sums, level);

    while (anyLane(visit < end)) {
      Visit* const first = visit;
      const std::uint32_t trial = first < end ? first->trial : 0;
      auto tried = sums;
      for (; visit < end && visit->trial == trial; ++visit)
        energies.notes.addTo(tried, visit->record, ~0ULL);
      const double energy = energies.during(scene, atom, trial, tried);
      if (first == end) continue;
      if (!isWithin(energy, Quanta::most))
        findings.fault.merge(FaultReport(Fault::outOfRange, scene.atoms.id[i]));
      const std::int64_t change = Quanta::of(energy) - level;
      const std::uint64_t correction = change - std::exchange(first->change, change);
      if (scene.isOneThread) {
        changes[trial] += correction;
      } else {
        AtomicSum::add(changes[trial], correction);
      }
      replay(scene, energies.notes, first, visit, sums, level);
    }
  }
};

/// For own atoms and ghosts.
template <class Notes>
struct CommitTrials {
  TrialScene scene;
  Visits visits;
  Notes notes;
  std::int64_t* levels;

  COMD_INLINE void operator()(std::size_t i) const {
    const Mark mark = scene.marks[i];
    const bool changes = mark && scene.guesses[mark.trial()].isAccepted;
    if (changes) scene.atoms.species[i] = mark.species();
    if (mark) scene.marks[i] = {};
    if (i >= scene.owned || visits.begin(i) == visits.end(i)) return;
    auto sums = notes.start(i, mark);
    replay(scene, notes, visits.begin(i), visits.end(i), sums, levels[i]);
    notes.finish(i, sums, changes);
  }
};

}  // namespace comd
