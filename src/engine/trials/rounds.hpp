// How a back end works out a draw of Monte Carlo trials. Plainly:
//
//   for each own atom
//     for each trial that visits it, in their order
//       add to that trial's cost what it would do to this atom's energy
//       if the trial is taken to be accepted, go on from there
//
// A rank has all neighbours of its own atoms, so only the costs are added up over the ranks.
//
// `Energies` gives an atom the very bits that a pass would: see eam_energies.hpp and
// site_energies.hpp. It has
//
//   notes                            what the search has noted of each visit, and `Sums` of those
//   load(scene, i, ...)              what it needs of an atom for all its visits
//   during(scene, atom, trial, sums) the atom's energy while that trial is tried
#pragma once

#include "engine/trials/visits.hpp"

namespace comd {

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

/// One round. It works out only what follows a new guess, and corrects the trials' costs by that.
/// Each worker takes runs of atoms. On a GPU, all threads of a warp take the same turns.
template <std::size_t RunLength, class Energies>
struct FindChanges {
  TrialScene scene;
  Visits visits;
  Energies energies;
  const std::int64_t* levels;   // each atom's energy before the draw, in quanta
  TrialCost* costs;             // by trial
  const std::uint8_t* isStale;  // by atom
  bool isFirstRound;            // which takes no trial to be accepted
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
      const bool vetoes = level == Quanta::outOfRange || Quanta::of(energy) == Quanta::outOfRange;
      if (vetoes != std::exchange(first->vetoes, vetoes))
        AtomicSum::add(costs[trial].vetoes, vetoes ? 1 : -1);
      const std::int64_t change = vetoes ? 0 : Quanta::of(energy) - level;
      const std::uint64_t correction = change - std::exchange(first->change, change);
      if (scene.isOneThread) {
        costs[trial].change += correction;
      } else {
        AtomicSum::add(costs[trial].change, correction);
      }
      if (!isFirstRound) replay(scene, energies.notes, first, visit, sums, level);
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
