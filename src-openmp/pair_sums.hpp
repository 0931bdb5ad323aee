// Runs a pass over one tile's half lists, on one thread. Plainly:
//
//   copy the tile's atoms and those around it into sites[slot], and zero sums[slot]
//   for each own atom i
//     for each slot j in i's list
//       terms = pass.terms(makePair(sites[i], sites[j]), ...)
//       sums[i] += terms.mine
//       sums[j] += terms.other      (wasted if j is not the tile's own: its tile has the pair too)
//     pass.finish(i, sums[i])
//
// The inner loop takes a vector of neighbours at a time, and is cut into short ones that each
// run over a batch of about 128 pairs. One long loop would outrun the processor's look-ahead, and
// leave it waiting on each pair's chain of roots and loads. With four lanes:
//
//   lists, end to end   | atom 0: 6 slots | atom 1: 3 | atom 2: 8 slots |
//   vectors             [j j j j][j j - -] [j j j -]   [j j j j][j j j j]    - is past the cutoff
//
//   sift         leaves out the shells of a list that need no table (shells.hpp)
//   separate     separations and r²
//   locate       r and 1/r, and then the place in the tables
//   plan         in an alloy, where each lane will read the tables
//   evaluate     the values of the potential's formulas (relay.hpp), if it has tables
//   accumulate   the terms, added to both atoms
//
// The sites, the sums and the batch lie in the thread's scratch memory.
#pragma once

#include <bit>

#include "lane_reader.hpp"
#include "relay.hpp"
#include "tile_sites.hpp"

namespace comd::openmp::COMD_SIMD {

template <class Pass>
class TileSums {
  using Potential = decltype(Pass::potential);
  using Real = typename Pass::Real;
  using Word = WordOf<Real>;
  using N = Lanes<Real>;
  using Index = IndexOf<N>;
  using Sites = typename TileSites<Real>::Sites;
  using TableType = decltype(std::declval<Pass>().table());
  using Reader = LaneReader<TableType>;
  static constexpr int lanes = laneCount<Real>;
  static constexpr int batchVectors = 128 / lanes;
  static constexpr int mostVectors = batchVectors + PairEngine::mostNeighbors / lanes + 4;
  /// Large tables are prefetched about so many vectors ahead. Past the end of a batch the offsets
  /// are stale, which does no harm: a prefetch cannot fault.
  static constexpr int lead = 4;
  /// An atom's sums lie side by side, padded to whole blocks.
  static constexpr int words =
      (Pass::sumCount + blockSize<Real> - 1) / blockSize<Real> * blockSize<Real>;

  static constexpr bool alloy = requires { requires Potential::alloy; };
  static constexpr bool hasTable = TableType::span > 0;
  static constexpr bool plans = alloy && lanes > 1;
  static constexpr bool usesRoots = requires(Potential p) { p.tables.place(Roots<Real>{}); };
  static constexpr bool sifts =
      hasShells<Potential> && !std::is_same_v<Pass, ForcePass<Potential, false>>;
  /// On a measured step, the density pass needs φ out to the cutoff.
  static constexpr bool takesOnlyNear =
      hasNearShell<Potential> && std::is_same_v<Pass, DensityPass<Potential, false>>;

  /// Where the next list starts in the batch.
  struct Cursor {
    const Pair<N>* pairs;
    const N* values;
  };

 public:
  COMD_INLINE TileSums(const Pass& pass, std::uint32_t stamp, const TileAtoms& tile,
                       std::byte* scratch)
      : pass_(pass),
        stamp_(stamp),
        tile_(tile),
        sums_(carve<Word>(scratch, std::size_t(tile.loadedCount) * words)),
        pairs_(carve<Pair<N>>(scratch, mostVectors)),
        radials_(carve<Radial<N>>(scratch, mostVectors)),
        plans_(carve<Index>(scratch, mostVectors * mostFormulas)),
        values_(carve<N>(scratch, mostVectors * mostFormulas)),
        sites_(tile.loadedCount, scratch) {
    if constexpr (takesOnlyNear) rangeSquared_ = densityRangeSquared(pass.potential);
  }

  COMD_INLINE void run(const AtomView& atoms, const TileLists& lists) {
    load(atoms);
    Place* ahead = lists.places;
    [[maybe_unused]] bool strained = false;
    for (int first = 0; first < tile_.ownCount;) {
      const Place* list = ahead;
      int end = first;
      Pair<N>* last = pairs_;
      for (; end < tile_.ownCount && last < pairs_ + batchVectors; ++end) {
        ShellEnds& shells = lists.shells[end];
        if constexpr (sifts) sift(tile_.ownSlots[end], ahead, shells);
        last = separate(tile_.ownSlots[end], ahead, taken(shells), last);
        ahead += shells.all;
      }
      locate(last);
      if constexpr (plans) plan(last);
      if constexpr (hasTable)
        Reader{pass_.table()}.outgrowsCache() ? evaluate<true>(last) : evaluate<false>(last);
      N strain(0);
      Cursor next{pairs_, values_};
      for (int own = first; own < end; ++own) {
        accumulate(tile_.ownSlots[own], list, taken(lists.shells[own]), next, strain);
        list += lists.shells[own].all;
      }
      if constexpr (Pass::checksTerms)
        strained |= !allLanes(strain <= N(pass_.termLimit * pass_.termLimit / 2));
      first = end;
    }
    // In a loop of its own, this does not vie with the pairs' tables for the cache.
    for (int own = 0; own < tile_.ownCount; ++own) finish(atoms, own, true);
    if constexpr (Pass::checksTerms) {
      if (strained) checkEachTerm(atoms, lists);
    }
  }

 private:
  // GCC keeps a const aggregate in memory, so those that hold vectors are not declared const here.

  COMD_INLINE void load(const AtomView& atoms) const {
    for (int slot = 0; slot < tile_.loadedCount; ++slot)
      sites_.set(slot, siteOf(pass_, atoms, tile_.loaded[slot]));
    memset(sums_, 0, std::size_t(tile_.loadedCount) * words * sizeof(Word));
  }

  /// How much of a list goes into the batch.
  COMD_INLINE static int taken(const ShellEnds& shells) {
    return takesOnlyNear ? shells.near : shells.inside;
  }

  /// Brings a list's shells up to date, and counts the pairs that the batch leaves out.
  COMD_INLINE void sift(int slot, Place* list, ShellEnds& shells) const {
    Sites mine = sites_.broadcast(slot);
    const N cutoffSquared(pass_.potential.cutoffSquared);
    const auto ignore = [](const Place* /*places*/, N /*squared*/) {};
    shells.inside = moveInwards(mine, list, shells.inside, shells.all, cutoffSquared, ignore);
    if constexpr (takesOnlyNear) {
      if (shells.near == shells.inside) return;
      const N rangeSquared(rangeSquared_);
      std::array total{Lanes<Word>(0)};
      // A pass's first sum is its count. The pairs that are moved will be counted with the batch.
      const auto count = [&](const Place* places, N squared) {
        std::array term{minusOneWhere(squared <= cutoffSquared, N()) -
                        minusOneWhere(squared <= rangeSquared, N())};
        total[0] = total[0] + term[0];
        addToOthers(term, places);
      };
      shells.near = moveInwards(mine, list, shells.near, shells.inside, rangeSquared, count);
      addAllToRecord<Word>(total, sums_ + std::size_t(slot) * words);
    }
  }

  /// Shows `visit` each pair of the shell from `first` to `end` once, and swaps those within
  /// `limit` to the front. Returns where the others then start.
  template <class Visit>
  COMD_INLINE int moveInwards(const Sites& mine, Place* list, int first, int end, N limit,
                              const Visit& visit) const {
    if (first == end) return first;
    Place* front = list + first;
    const auto test = [&](Place* places, N squared) {
      visit(places, squared);
      unsigned close = laneBits(squared <= limit);
      if (close == 0) [[likely]]
        return;
      for (; close != 0; close &= close - 1) std::swap(places[std::countr_zero(close)], *front++);
    };
    Place* places = front;
    for (; places + lanes < list + end; places += lanes)
      test(places, makePair(mine, sites_.gather(places)).squared);
    test(places, greater(makePair(mine, sites_.gather(places)).squared,
                         beyondInLast<Real>(places + lanes - (list + end))));
    return static_cast<int>(front - list);
  }

  /// Returns the end of the batch.
  COMD_INLINE Pair<N>* separate(int slot, const Place* list, int count, Pair<N>* pairs) const {
    if (count == 0) return pairs;
    Sites mine = sites_.broadcast(slot);
    const Place* const end = list + count;
    N squared;
    do {
      Pair<N> pair = makePair(mine, sites_.gather(list));
      Pair<N>& kept = *pairs++;
      kept.squared = squared = pair.squared;
      if constexpr (Pass::readsSeparations) {
        kept.separation.x = pair.separation.x;
        kept.separation.y = pair.separation.y;
        kept.separation.z = pair.separation.z;
      }
      if constexpr (Pass::readsTags) {
        kept.myTag = pair.myTag;
        kept.otherTag = pair.otherTag;
      }
      list += lanes;
    } while (list < end);
    // Lanes past the end hold the next shell, or some other atom's neighbours.
    pairs[-1].squared = greater(squared, beyondInLast<Real>(list - end));
    return pairs;
  }

  COMD_INLINE void locate(Pair<N>* end) const {
    end[0].squared = end[1].squared = end[2].squared = N(1);
    // Roots take so long that they get a loop of their own, and r waits where the fraction will be.
    const auto firstStep = [&]<class Squared>(Squared squared) {
      if constexpr (usesRoots) {
        Roots<Squared> r = roots(squared);
        return Radial<Squared>{r.inverse, {}, r.root};
      } else {
        return pass_.potential.locate(squared);
      }
    };
    const Reader reader{pass_.table()};
    Radial<N>* kept = radials_;
    [[maybe_unused]] N* values = values_;
    for (const Pair<N>* pair = pairs_; pair < end; pair += 4, kept += 4) {
      auto radials = locateFour(pair, firstStep);
#pragma GCC unroll 4
      for (int k = 0; k < 4; ++k) {
        if constexpr (hasTable) {
          if constexpr (Pass::readsInverse) kept[k].inverse = radials[k].inverse;
          if constexpr (!usesRoots) kept[k].interval = reader.offsetOf(radials[k].interval);
          kept[k].fraction = radials[k].fraction;
        } else {  // a closed form waits for no load, so it needs no loop of its own
          record(pass_, pair[k], radials[k], reader, values);
        }
      }
    }
    if constexpr (usesRoots) {
#pragma GCC unroll 2
      for (Radial<N>* radial = radials_; radial < kept; ++radial) {
        Radial<N> found = pass_.potential.tables.place(Roots<N>{radial->fraction, {}});
        radial->interval = reader.offsetOf(found.interval);
        radial->fraction = found.fraction;
      }
    }
  }

  /// Runs the formulas with a reader that only notes where it is asked to look.
  COMD_INLINE void plan(const Pair<N>* end) const {
    const Reader reader{pass_.table()};
    const Index sectionBytes(reader.sectionBytes());
    // Past their range the densities are all zero, and one cell of zeros stays in the cache.
    const Index zeros = reader.offsetOf(Index(reader.table.densityIntervals - 1));
    Index* next = plans_;
    auto note = [&](Index section, Index offset, Holds holds) {
      if (holds == Holds::density) offset = lesser(offset, zeros);
      *next++ = offset + section * sectionBytes;
      return typename TableType::template Window<N>{};
    };
    const Radial<N>* radial = radials_;
    for (const Pair<N>* pair = pairs_; pair < end; ++pair) {
      std::array<N, mostFormulas> unused;
      N* values = unused.data();
      record(pass_, *pair, *radial++, note, values);
    }
  }

  template <bool Prefetches>
  COMD_INLINE void evaluate(const Pair<N>* end) const {
    LaneReader<TableType, Prefetches> reader{pass_.table(), plans_, plans_ + lead * mostFormulas};
    const Radial<N>* radial = radials_;
    N* values = values_;
    for (const Pair<N>* pair = pairs_; pair < end; ++pair, ++radial) {
      if constexpr (!plans) reader.coming = &radial[lead].interval;
      record(pass_, *pair, *radial, reader, values);
    }
  }

  /// `strain` collects the squares of the checked terms, which bound them all in one instruction.
  COMD_INLINE void accumulate(int slot, const Place* list, int count, Cursor& next,
                              N& strain) const {
    std::array<Lanes<Word>, Pass::sumCount> mine;
#pragma GCC unroll 8
    for (int k = 0; k < Pass::sumCount; ++k) mine[k] = Lanes<Word>(0);
    for (const Place* const end = list + count; list < end; list += lanes) {
      auto terms = replay(pass_, *next.pairs++, next.values);
      if constexpr (Pass::checksTerms) strain = mulAdd(terms.checked, terms.checked, strain);
#pragma GCC unroll 8
      for (int k = 0; k < Pass::sumCount; ++k) mine[k] = mine[k] + terms.mine[k];
      addToOthers(terms.other, list);
    }
    addAllToRecord<Word>(mine, sums_ + std::size_t(slot) * words);
  }

  /// Adds to the first sums of the next vector of atoms in a list.
  template <std::size_t Count>
  COMD_INLINE void addToOthers(const std::array<Lanes<Word>, Count>& terms,
                               const Place* list) const {
    std::array<std::size_t, lanes> places;
#pragma GCC unroll 16
    for (int lane = 0; lane < lanes; ++lane) places[lane] = list[lane];
    addToRecords<Word>(terms, [&](int lane) { return recordAt<words>(sums_, places[lane]); });
  }

  /// Finishes once more each atom that has a term out of range.
  COMD_INLINE void checkEachTerm(const AtomView& atoms, const TileLists& lists) const {
    const DirectReader<TableType> reader{pass_.table()};
    const auto siteIn = [&](int slot) { return siteOf(pass_, atoms, tile_.loaded[slot]); };
    const Place* list = lists.places;
    for (int own = 0; own < tile_.ownCount; ++own) {
      for (const Place* end = list + lists.shells[own].all; list < end; ++list) {
        const Pair<Real> pair =
            makePair(siteIn(tile_.ownSlots[own]), siteIn(*list / placesPerSlot));
        if (pair.squared > pass_.potential.cutoffSquared) continue;
        auto atOnce = [&](const auto& formula) { return formula(reader); };
        const auto terms = pass_.terms(pair, pass_.potential.locate(pair.squared), true, atOnce);
        if (!pass_.allows(terms.checked, pair.squared)) finish(atoms, own, false);
      }
    }
  }

  COMD_INLINE void finish(const AtomView& atoms, int own, bool inRange) const {
    const std::size_t slot = tile_.ownSlots[own];
    typename Pass::Sums sums;
    for (int k = 0; k < Pass::sumCount; ++k) sums[k] = sums_[slot * words + k];
    pass_.finish(atoms, tile_.loaded[slot], sums, inRange, stamp_);
  }

  const Pass pass_;
  const std::uint32_t stamp_;
  const TileAtoms tile_;
  Word* const sums_;
  Pair<N>* const pairs_;
  Radial<N>* const radials_;
  Index* const plans_;
  N* const values_;
  const TileSites<Real> sites_;
  Real rangeSquared_ = 0;  // of the densities
};

}  // namespace comd::openmp::COMD_SIMD
