// Runs a pass over one tile's half lists. Pairs go through three short loops, a batch at a time:
// separations, then 1/r and the place in the tables, then terms and sums. One long loop would
// outrun the processor's look-ahead, and leave it waiting on each pair's chain of roots and loads.
#pragma once

#include "lanes.hpp"

namespace comd::openmp::COMD_SIMD {

/// Reads a table for every lane.
template <class TableType>
struct LaneReader {
  using Real = typename TableType::Real;
  using Index = IndexOf<Lanes<Real>>;
  static constexpr int count = laneCount<Real>;

  TableType table;

  template <class Section>
  COMD_INLINE auto operator()(Section section, Index interval) const {
    Index cell = lesser(interval, Index(table.intervals - 1));
    if constexpr (TableType::stride == 2) cell = cell + cell;
    const Real* numbers = table.numbers;
    if constexpr (std::is_same_v<Section, int>) {
      numbers += section * table.cellsPerSection() * TableType::width;
    } else {
      cell = cell + section * Index(table.cellsPerSection());
    }
    std::array<std::int32_t, count> cells;
    storeLanes(cell, cells.data());
    asm("" : "+m"(cells));  // loading the lanes back is cheaper than extracting them
    return gatherRecords<TableType::width * TableType::span, Real>([&](int lane) {
      return numbers + std::size_t{static_cast<std::uint32_t>(cells[lane])} * TableType::width;
    });
  }
};

template <class Pass>
class TileSums {
  using Real = typename Pass::Real;
  using Word = WordOf<Real>;
  using N = Lanes<Real>;
  static constexpr int lanes = laneCount<Real>;
  static constexpr int batchVectors = (192 + lanes - 1) / lanes;
  static constexpr int mostVectors = batchVectors + PairEngine::mostNeighbors / lanes + 1;
  /// An atom's sums, padded to whole blocks.
  static constexpr int words =
      (Pass::sumCount + blockSize<Real> - 1) / blockSize<Real> * blockSize<Real>;

  struct Sites {
    N x, y, z, tag;
  };

 public:
  COMD_INLINE TileSums(const Pass& pass, const TileAtoms& tile, std::byte* scratch)
      : pass_(pass),
        tile_(tile),
        sites_(carve<Site<Real>>(scratch, tile.stagedCount)),
        sums_(carve<Word>(scratch, std::size_t(tile.stagedCount) * words)),
        pairs_(carve<Pair<N>>(scratch, mostVectors)),
        radials_(carve<Radial<N>>(scratch, mostVectors)) {}

  COMD_INLINE void run(const AtomView& atoms, const TileLists& lists) {
    for (int slot = 0; slot < tile_.stagedCount; ++slot) {
      sites_[slot] = pass_.site(atoms, tile_.staged[slot]);
    }
    memset(sums_, 0, std::size_t(tile_.stagedCount) * words * sizeof(Word));

    const std::uint16_t* list = lists.slots;
    for (int first = 0; first < tile_.ownCount;) {
      int end = first;
      int vectors = 0;
      for (const std::uint16_t* next = list; end < tile_.ownCount && vectors < batchVectors;
           ++end) {
        vectors += separate(tile_.ownSlots[end], next, lists.counts[end], pairs_ + vectors);
        next += lists.counts[end];
      }
      for (int k = 0; k < vectors; ++k) radials_[k] = pass_.potential.locate(pairs_[k].squared);
      for (int vector = 0; first < end; list += lists.counts[first++]) {
        vector = accumulate(tile_.ownSlots[first], list, lists.counts[first], vector);
      }
    }

    for (int own = 0; own < tile_.ownCount; ++own) {
      const int slot = tile_.ownSlots[own];
      typename Pass::Sums sums;
      for (int k = 0; k < Pass::sumCount; ++k) sums[k] = sums_[slot * words + k];
      pass_.finish(atoms, tile_.staged[slot], sums, slot != outOfRangeSlot_);
    }
  }

 private:
  /// Returns the number of vectors that the list fills.
  COMD_INLINE int separate(int slot, const std::uint16_t* list, int count, Pair<N>* pairs) const {
    const Site<Real>& own = sites_[slot];
    const Sites mine{N(own.x), N(own.y), N(own.z), N(own.tag)};
    Pair<N>* next = pairs;
    for (int done = 0; done < count; done += lanes, ++next) {
      const auto fields =
          gatherRecords<4, Real>([&](int lane) { return &sites_[list[done + lane]].x; });
      const Pair<N> pair = makePair(mine, Sites{fields[0], fields[1], fields[2], fields[3]});
      // Lanes past the end of the list hold some other atom's neighbours.
      next->squared = greater(pair.squared, beyondAfter<Real>(count - done));
      if constexpr (Pass::readsSeparations) next->separation = pair.separation;
      if constexpr (Pass::readsTags) next->otherTag = pair.otherTag;
    }
    return static_cast<int>(next - pairs);
  }

  /// Returns the vector after the list's last.
  COMD_INLINE int accumulate(int slot, const std::uint16_t* list, int count, int vector) {
    LaneReader<decltype(pass_.table())> reader{pass_.table()};
    const N myTag(sites_[slot].tag);
    std::array<Lanes<Word>, Pass::sumCount> mine;
    for (Lanes<Word>& sum : mine) sum = Lanes<Word>(0);
    MaskOf<N> inRange = N(0) <= N(0);
    for (int done = 0; done < count; done += lanes, ++vector) {
      Pair<N> pair{};
      pair.squared = pairs_[vector].squared;
      pair.myTag = myTag;
      if constexpr (Pass::readsSeparations) pair.separation = pairs_[vector].separation;
      if constexpr (Pass::readsTags) pair.otherTag = pairs_[vector].otherTag;
      const MaskOf<N> inside = pair.squared <= N(pass_.potential.cutoffSquared);
      const auto terms = pass_.terms(pair, radials_[vector], inside, reader);
#pragma GCC unroll 8
      for (int k = 0; k < Pass::sumCount; ++k) mine[k] = mine[k] + terms.mine[k];
      inRange = both(inRange, terms.inRange);
      addToRecords<Word>(terms.other,
                         [&](int lane) { return sums_ + std::size_t{list[done + lane]} * words; });
    }
    addAllToRecord<Word>(mine, sums_ + slot * words);
    if (!allLanes(inRange)) outOfRangeSlot_ = slot;
    return vector;
  }

  const Pass pass_;
  const TileAtoms tile_;
  Site<Real>* const sites_;
  Word* const sums_;
  Pair<N>* const pairs_;
  Radial<N>* const radials_;
  int outOfRangeSlot_ = -1;  // one is enough to fail the run
};

}  // namespace comd::openmp::COMD_SIMD
