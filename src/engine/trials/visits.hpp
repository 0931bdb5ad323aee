// A trial *visits* each atom whose energy it may change: its own, and those within the potential's
// range of them. These kernels search from the marked sites, and file what they find by atom. A box
// may be so small that one trial visits an atom from several of its images.
#pragma once

#include "engine/trials/scene.hpp"

namespace comd {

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

/// Also counts each atom's visits. It is a reduction only because a CPU runs those with its widest
/// instructions.
template <Backend B, class Notes>
struct NoteVisits {
  TrialScene scene;
  VisitRecords found;
  std::uint32_t* counts;
  Notes notes;

  COMD_INLINE void operator()(std::size_t item, TrialFindings& /*none*/) const {
    constexpr int lanes = trialLanes<B>, batch = lanes > 1 ? 1 : 16;
    const std::uint32_t site = item / lanes, own = site * found.rows;
    const int count = static_cast<int>(found.neighbors[site]);
    typename Notes::Sums ownSums{};
    for (int k = item % lanes; k < count; k += batch * lanes) {
      notes.template take<batch>(scene, found.atoms[own], found.atoms, own + 1 + k,
                                 lesser(batch, count - k), ownSums);
    }
    notes.share(own, ownSums);
    found.forEach<lanes>(item, [&](std::uint32_t record) {
      const std::uint32_t i = found.atoms[record];
      if (i < scene.owned)
        found.places[record] = scene.isOneThread ? counts[i]++ : B::atomicIncrement(counts + i);
    });
  }
};

/// Of several visits by one trial, the first has what it does to the atom.
struct Visit {
  std::uint16_t trial;
  bool vetoes;           // the atom's energy is out of range, or would be
  std::uint32_t record;  // where the search has put it
  std::int64_t change;   // quanta
};
static_assert(TrialMachine::mostTrials <= UINT16_MAX);

/// Each atom's, which its first round puts in the order of the trials.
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
    const auto trial =
        static_cast<std::uint16_t>(scene.marks[found.sites[item / Lanes].index].trial());
    found.forEach<Lanes>(item, [&](std::uint32_t record) {
      const std::uint32_t i = found.atoms[record];
      if (i < scene.owned) visits.begin(i)[found.places[record]] = {trial, false, record, 0};
    });
  }
};

}  // namespace comd
