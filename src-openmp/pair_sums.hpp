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
//   separate     sites_  → pairs_     separations and r²
//   locate       pairs_  → radials_   1/r, and the place in the tables
//   plan         both    → plans_     in an alloy, where each lane will read the tables
//   accumulate   all     → sums_      the terms, added to both atoms
//
// All of it lies in the thread's scratch memory:
//
//   sites_   by slot, in 16-byte pieces:  x y | x y | ...  and  z tag | z tag | ...   in double
//                                         x y z tag | x y z tag | ...                 in float
//   sums_    by slot, the pass's sums side by side, padded to 16 bytes
#pragma once

#include <bit>

#include "lanes.hpp"

namespace comd::openmp::COMD_SIMD {

/// Reads a table for every lane. It is given intervals as `offsetOf` makes them.
template <class TableType>
struct LaneReader {
  using Real = typename TableType::Real;
  using Index = IndexOf<Lanes<Real>>;
  static constexpr int cellBytes = TableType::width * sizeof(Real);

  TableType table;
  /// In an alloy the lanes differ in their sections, and these are the offsets of the look-ups.
  const Index* planned = nullptr;

  /// In bytes, and within the table. One shift of a vector here saves one for each lane later.
  COMD_INLINE Index offsetOf(Index interval) const {
    return lesser(interval, Index(table.intervals - 1))
           << std::countr_zero(unsigned{TableType::stride * cellBytes});
  }
  COMD_INLINE int sectionBytes() const { return table.cellsPerSection() * cellBytes; }

  /// Lanes are read from memory, which is cheaper than extracting them from a register.
  template <class Section>
  COMD_INLINE auto operator()(Section section, const Index& offset, Holds /*holds*/) {
    using Lane = std::uint32_t __attribute__((may_alias));
    const auto gather = [](const Real* numbers, const Index& offsets) {
      return gatherRecords<TableType::width * TableType::span, Real>([&](int lane) {
        return bytesAfter(numbers, reinterpret_cast<const Lane*>(&offsets)[lane]);
      });
    };
    if constexpr (std::is_same_v<Section, int>) {
      return gather(bytesAfter(table.numbers, section * sectionBytes()), offset);
    } else {
      return gather(table.numbers, *planned++);
    }
  }
};

template <class Pass>
class TileSums {
  using Real = typename Pass::Real;
  using Word = WordOf<Real>;
  using N = Lanes<Real>;
  using TableType = decltype(std::declval<Pass>().table());
  static constexpr int lanes = laneCount<Real>;
  static constexpr int batchVectors = (128 + lanes - 1) / lanes;
  static constexpr int mostVectors = batchVectors + PairEngine::mostNeighbors / lanes + 4;
  /// An atom's sums, padded to whole blocks.
  static constexpr int words =
      (Pass::sumCount + blockSize<Real> - 1) / blockSize<Real> * blockSize<Real>;

  /// Sites are kept in pieces of 16 bytes, so that one instruction turns a place into an address.
  static constexpr int pieceSize = loadsQuads<Real> ? 4 : 16 / sizeof(Real);
  static constexpr int pieces = 4 / pieceSize;

  static constexpr bool alloy = requires { requires decltype(Pass::potential)::alloy; };
  using Index = IndexOf<N>;
  using Plan = std::array<Index, 3>;
  struct Sites {
    N x, y, z, tag;
  };
  /// Where the next list starts, in the tile's lists and in the batch.
  struct Cursor {
    const Place* list;
    Pair<N>* pairs;
    Radial<N>* radials;
    Plan* plans;
  };

 public:
  COMD_INLINE TileSums(const Pass& pass, std::uint32_t stamp, const TileAtoms& tile,
                       std::byte* scratch)
      : pass_(pass),
        stamp_(stamp),
        tile_(tile),
        sums_(carve<Word>(scratch, std::size_t(tile.stagedCount) * words)),
        pairs_(carve<Pair<N>>(scratch, mostVectors)),
        radials_(carve<Radial<N>>(scratch, mostVectors)),
        plans_(carve<Plan>(scratch, mostVectors)) {
    for (Real*& piece : sites_)
      piece = carve<Real>(scratch, std::size_t(tile.stagedCount) * pieceSize);
  }

  COMD_INLINE void run(const AtomView& atoms, const TileLists& lists) {
    stage(atoms);
    const Place* list = lists.places;
    [[maybe_unused]] bool strained = false;
    for (int first = 0; first < tile_.ownCount;) {
      int end = first;
      Cursor next{list, pairs_, radials_, plans_};
      for (; end < tile_.ownCount && next.pairs < pairs_ + batchVectors; ++end) {
        separate(tile_.ownSlots[end], lists.counts[end], next);
      }
      locate(next.pairs);
      if constexpr (alloy && lanes > 1) plan(next.pairs);
      N strain(0);
      next = {list, pairs_, radials_, plans_};
      for (int own = first; own < end; ++own) {
        accumulate(tile_.ownSlots[own], lists.counts[own], next, strain);
      }
      list = next.list;
      if constexpr (Pass::checksTerms)
        strained |= !allLanes(strain <= N(pass_.termLimit * pass_.termLimit / 2));
      // A pair is listed under its lower slot, so these atoms have all their terms.
      for (; first < end; ++first) finish(atoms, first, true);
    }
    if constexpr (Pass::checksTerms) {
      if (strained) checkEachTerm(atoms, lists);
    }
  }

 private:
  // GCC keeps a const aggregate in memory, so those that hold vectors are not declared const here.

  COMD_INLINE Real& field(std::size_t slot, int k) const {
    return sites_[k / pieceSize][slot * pieceSize + k % pieceSize];
  }

  COMD_INLINE void stage(const AtomView& atoms) const {
    for (int slot = 0; slot < tile_.stagedCount; ++slot) {
      Site<Real> site = siteOf(pass_, atoms, tile_.staged[slot]);
      field(slot, 0) = site.x;
      field(slot, 1) = site.y;
      field(slot, 2) = site.z;
      field(slot, 3) = site.tag;
    }
    memset(sums_, 0, std::size_t(tile_.stagedCount) * words * sizeof(Word));
  }

  COMD_INLINE Sites gatherSites(const Place* list) const {
    const auto gather = [&](const Real* piece) {
      return gatherRecords<pieceSize, Real>(
          [&](int lane) { return recordAt<pieceSize>(piece, list[lane]); });
    };
    auto front = gather(sites_[0]);
    if constexpr (pieces == 1) {
      return {front[0], front[1], front[2], front[3]};
    } else {
      auto back = gather(sites_[1]);
      return {front[0], front[1], back[0], back[1]};
    }
  }

  COMD_INLINE void separate(int slot, int count, Cursor& next) const {
    if (count == 0) return;
    Sites mine{N(field(slot, 0)), N(field(slot, 1)), N(field(slot, 2)), N(field(slot, 3))};
    const Place* const end = next.list + count;
    N squared;
    do {
      Pair<N> pair = makePair(mine, gatherSites(next.list));
      Pair<N>& kept = *next.pairs++;
      kept.squared = squared = pair.squared;
      if constexpr (Pass::readsSeparations) {
        kept.separation.x = pair.separation.x;
        kept.separation.y = pair.separation.y;
        kept.separation.z = pair.separation.z;
      }
      if constexpr (Pass::readsTags) kept.otherTag = pair.otherTag;
      if constexpr (alloy) kept.myTag = mine.tag;
      next.list += lanes;
    } while (next.list < end);
    // Lanes past the end of the list hold some other atom's neighbours.
    next.pairs[-1].squared = greater(squared, beyondInLast<Real>(next.list - end));
    next.list = end;
  }

  COMD_INLINE void locate(Pair<N>* end) const {
    end[0].squared = end[1].squared = end[2].squared = N(1);
    Radial<N>* kept = radials_;
    for (const Pair<N>* pair = pairs_; pair < end; pair += 4, kept += 4) {
      auto radials =
          locateFour(pair, [&](auto squared) { return pass_.potential.locate(squared); });
#pragma GCC unroll 4
      for (int k = 0; k < 4; ++k) {
        if constexpr (Pass::readsInverse) kept[k].inverse = radials[k].inverse;
        if constexpr (TableType::span > 0) {
          kept[k].interval = LaneReader<TableType>{pass_.table()}.offsetOf(radials[k].interval);
          kept[k].fraction = radials[k].fraction;
        }
      }
    }
  }

  /// Runs the formula with a reader that only notes where it is asked to look.
  COMD_INLINE void plan(const Pair<N>* end) const {
    const Index sectionBytes(LaneReader<TableType>{pass_.table()}.sectionBytes());
    const Radial<N>* radial = radials_;
    Plan* plan = plans_;
    for (const Pair<N>* pair = pairs_; pair < end; ++pair) {
      Index* next = plan++->data();
      auto note = [&](Index section, Index offset, Holds /*holds*/) {
        *next++ = offset + section * sectionBytes;
        return typename TableType::template Window<N>{};
      };
      pass_.terms(*pair, *radial++, pair->squared <= N(0), note);
    }
  }

  /// `strain` collects the squares of the checked terms, which bound them all in one instruction.
  COMD_INLINE void accumulate(int slot, int count, Cursor& next, N& strain) const {
    N myTag(field(slot, 3));
    std::array<Lanes<Word>, Pass::sumCount> mine;
#pragma GCC unroll 8
    for (int k = 0; k < Pass::sumCount; ++k) mine[k] = Lanes<Word>(0);
    const Place* const end = next.list + count;
    for (; next.list < end; next.list += lanes) {
      LaneReader<TableType> reader{pass_.table(), next.plans++->data()};
      const Pair<N>& kept = *next.pairs++;
      Pair<N> pair{{kept.separation.x, kept.separation.y, kept.separation.z},
                   kept.squared,
                   myTag,
                   kept.otherTag};
      auto terms = pass_.terms(pair, *next.radials++,
                               pair.squared <= N(pass_.potential.cutoffSquared), reader);
      if constexpr (Pass::checksTerms) strain = mulAdd(terms.checked, terms.checked, strain);
#pragma GCC unroll 8
      for (int k = 0; k < Pass::sumCount; ++k) mine[k] = mine[k] + terms.mine[k];
      std::array<std::size_t, lanes> places;
#pragma GCC unroll 16
      for (int lane = 0; lane < lanes; ++lane) places[lane] = next.list[lane];
      addToRecords<Word>(terms.other,
                         [&](int lane) { return recordAt<words>(sums_, places[lane]); });
    }
    next.list = end;
    addAllToRecord<Word>(mine, sums_ + std::size_t(slot) * words);
  }

  /// Finishes once more each atom that has a term out of range.
  COMD_INLINE void checkEachTerm(const AtomView& atoms, const TileLists& lists) const {
    const DirectReader<TableType> reader{pass_.table()};
    const auto siteIn = [&](int slot) { return siteOf(pass_, atoms, tile_.staged[slot]); };
    const Place* list = lists.places;
    for (int own = 0; own < tile_.ownCount; ++own) {
      for (const Place* end = list + lists.counts[own]; list < end; ++list) {
        const Pair<Real> pair =
            makePair(siteIn(tile_.ownSlots[own]), siteIn(*list / placesPerSlot));
        if (pair.squared > pass_.potential.cutoffSquared) continue;
        const auto terms = pass_.terms(pair, pass_.potential.locate(pair.squared), true, reader);
        if (!pass_.allows(terms.checked, pair.squared)) finish(atoms, own, false);
      }
    }
  }

  COMD_INLINE void finish(const AtomView& atoms, int own, bool inRange) const {
    const std::size_t slot = tile_.ownSlots[own];
    typename Pass::Sums sums;
    for (int k = 0; k < Pass::sumCount; ++k) sums[k] = sums_[slot * words + k];
    pass_.finish(atoms, tile_.staged[slot], sums, inRange, stamp_);
  }

  const Pass pass_;
  const std::uint32_t stamp_;
  const TileAtoms tile_;
  std::array<Real*, pieces> sites_;
  Word* const sums_;
  Pair<N>* const pairs_;
  Radial<N>* const radials_;
  Plan* const plans_;
};

}  // namespace comd::openmp::COMD_SIMD
