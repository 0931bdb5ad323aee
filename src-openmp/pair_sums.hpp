// Runs a pass over one tile's half lists. Pairs go through three short loops, a batch at a time:
// separations, then 1/r and the place in the tables, then terms and sums. One long loop would
// outrun the processor's look-ahead, and leave it waiting on each pair's chain of roots and loads.
#pragma once

#include "lanes.hpp"

namespace comd::openmp::COMD_SIMD {

/// Reads a table for every lane. The intervals must lie within it.
template <class TableType>
struct LaneReader {
  using Real = typename TableType::Real;
  using Index = IndexOf<Lanes<Real>>;

  TableType table;

  /// Lanes are read from memory, which is cheaper than extracting them from a register.
  template <class Section>
  COMD_INLINE auto operator()(Section section, const Index& interval) const {
    using Lane = std::uint32_t __attribute__((may_alias));
    const auto gather = [](const Real* numbers, const Index& steps, std::size_t stepSize) {
      return gatherRecords<TableType::width * TableType::span, Real>([&](int lane) {
        return numbers + reinterpret_cast<const Lane*>(&steps)[lane] * stepSize;
      });
    };
    if constexpr (std::is_same_v<Section, int>) {
      return gather(table.numbers + section * table.cellsPerSection() * TableType::width, interval,
                    TableType::stride * TableType::width);
    } else {
      Index cell = interval + section * Index(table.cellsPerSection());
      if constexpr (TableType::stride == 2) cell = cell + interval;
      asm("" : "+m"(cell));
      return gather(table.numbers, cell, TableType::width);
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
  static constexpr int mostVectors = batchVectors + PairEngine::mostNeighbors / lanes + 2;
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
      locate(vectors);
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
  // GCC keeps a const aggregate in memory, so those that hold vectors are not declared const here.

  /// Returns the number of vectors that the list fills.
  COMD_INLINE int separate(int slot, const std::uint16_t* list, int count, Pair<N>* pairs) const {
    if (count == 0) return 0;
    const Site<Real>& own = sites_[slot];
    Sites mine{N(own.x), N(own.y), N(own.z), N(own.tag)};
    const int vectors = (count + lanes - 1) / lanes;
    for (Pair<N>* next = pairs; next != pairs + vectors; ++next, list += lanes) {
      auto fields = gatherRecords<4, Real>([&](int lane) { return &sites_[list[lane]].x; });
      Sites others{fields[0], fields[1], fields[2], fields[3]};
      Pair<N> pair = makePair(mine, others);
      next->squared = pair.squared;
      if constexpr (Pass::readsSeparations) {
        next->separation.x = pair.separation.x;
        next->separation.y = pair.separation.y;
        next->separation.z = pair.separation.z;
      }
      if constexpr (Pass::readsTags) next->otherTag = pair.otherTag;
    }
    // Lanes past the end of the list hold some other atom's neighbours.
    N& last = pairs[vectors - 1].squared;
    last = greater(last, beyondAfter<Real>(count - (vectors - 1) * lanes));
    return vectors;
  }

  COMD_INLINE void locate(int vectors) const {
    pairs_[vectors].squared = N(1);
#pragma GCC unroll 2
    for (int first = 0; first < vectors; first += 2) {
      auto radials = locateTwo(pairs_[first].squared, pairs_[first + 1].squared,
                               [&](auto squared) { return pass_.potential.locate(squared); });
#pragma GCC unroll 2
      for (int k = 0; k < 2; ++k) {
        Radial<N>& kept = radials_[first + k];
        if constexpr (Pass::readsInverse) kept.inverse = radials[k].inverse;
        if constexpr (TableType::span > 0) {
          kept.interval = lesser(radials[k].interval, IndexOf<N>(pass_.table().intervals - 1));
          kept.fraction = radials[k].fraction;
        }
      }
    }
  }

  /// Returns the vector after the list's last.
  COMD_INLINE int accumulate(int slot, const std::uint16_t* list, int count, int vector) {
    LaneReader<TableType> reader{pass_.table()};
    N myTag(sites_[slot].tag);
    std::array<Lanes<Word>, Pass::sumCount> mine;
#pragma GCC unroll 8
    for (int k = 0; k < Pass::sumCount; ++k) mine[k] = Lanes<Word>(0);
    MaskOf<N> inRange = N(0) <= N(0);
    for (const std::uint16_t* end = list + count; list < end; list += lanes, ++vector) {
      Pair<N>& pair = pairs_[vector];
      if constexpr (Pass::readsTags) pair.myTag = myTag;
      auto terms = pass_.terms(pair, radials_[vector],
                               pair.squared <= N(pass_.potential.cutoffSquared), reader);
#pragma GCC unroll 8
      for (int k = 0; k < Pass::sumCount; ++k) mine[k] = mine[k] + terms.mine[k];
      inRange = both(inRange, terms.inRange);
      std::array<Word*, lanes> records;
#pragma GCC unroll 16
      for (int lane = 0; lane < lanes; ++lane)
        records[lane] = sums_ + std::size_t{list[lane]} * words;
      addToRecords<Word>(terms.other, [&](int lane) { return records[lane]; });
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
