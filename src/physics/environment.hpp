// An atom's environment: what the formula of a site energy is given.
//
// Many-body potentials write the energy as a sum over atoms, E = Σ_i E_i, where the site energy E_i
// depends on the separations d_ij from atom i to its neighbours. A formula finds E_i and each
// ∂E_i/∂d_ij, and needs nothing that another atom has computed. It is a small copyable struct with
//
//   SiteEnergy<N> operator()(environment, forces)     see site_passes.hpp for `forces`
//
// N is a double, a float, or a SIMD pack of either in which each lane is another atom. On a GPU the
// 32 threads of a warp are such lanes too. All lanes take the same turns of every loop.
//
// An atom's sums are plain floating-point ones. They have the same bits everywhere because its
// neighbours always come in one order, that of `comesBefore`, and because a neighbour that does not
// count adds exactly nothing.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>

#include "physics/lane_operations.hpp"
#include "physics/pair.hpp"

namespace comd {

/// By the low half of the id, which nearly always decides. Images of one atom go by their places.
COMD_INLINE bool comesBefore(std::uint64_t id, const Vec3& place, std::uint64_t otherId,
                             const Vec3& otherPlace) {
  return std::tuple(static_cast<std::uint32_t>(id), id, place.z, place.y, place.x) <
         std::tuple(static_cast<std::uint32_t>(otherId), otherId, otherPlace.z, otherPlace.y,
                    otherPlace.x);
}

/// One atom for each lane, by its place among those at hand. A lane that has none names its own.
template <class N>
using Slots = std::array<std::uint16_t, lanesIn<N>>;

/// A site's tag is a number between 1 and 2, whose low bits hold these.
struct SiteTag {
  static constexpr int speciesMask = mostSpecies - 1, partnerBit = 4, slotShift = 8;
  static_assert(speciesMask < 1 << partnerBit);

  template <class Real>
  COMD_INLINE static Real of(unsigned slot, unsigned species, bool isPartner) {
    return bitCast<Real>(bitsOf(Real(1)) | slot << slotShift | unsigned{isPartner} << partnerBit |
                         species);
  }
};

template <class N>
struct Bond {
  Slots<N> slots;
  Triple<N> separation;  // from the atom to this neighbour, in Å
  N squared;             // r²; beyond any cutoff in a lane that has no neighbour
  N tag;

  COMD_INLINE IndexOf<N> species() const { return lowBits(tag, SiteTag::speciesMask); }
};

/// Rows that lie `stride` apart, so that a GPU's threads can interleave theirs.
template <class T>
struct Rows {
  T* first;
  int stride;

  COMD_INLINE T& operator[](int row) const { return first[row * stride]; }
  COMD_INLINE Rows from(int row) const { return {&(*this)[row], stride}; }
  /// A GPU has too many threads for its nearest cache to keep their rows, so it fetches them ahead.
  COMD_INLINE void expect([[maybe_unused]] int row) const {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L1 [%0];" ::"l"(&(*this)[row]));
#endif
  }
};

/// Neighbours, in as many rows as the lane with the most needs.
template <class N>
struct SlotList {
  Rows<const Slots<N>> rows;
  int size;
};

/// Collects some of the neighbours. Each lane fills its own column from the top.
template <class N>
class Shortlist {
 public:
  COMD_INLINE Shortlist(Rows<Slots<N>> rows, const Slots<N>& own) : rows_(rows), own_(own) {}

  COMD_INLINE void add(const MaskOf<N>& wanted, const Slots<N>& slots) {
    const unsigned bits = laneBits(wanted);
    if (lanesIn<N> == 1 && bits == 0) return;
    COMD_UNROLL
    for (int lane = 0; lane < lanesIn<N>; ++lane) {
      rows_[sizes_[lane]][lane] = slots[lane];
      sizes_[lane] += bits >> lane & 1;
    }
  }
  /// All so far. What is added later goes into further rows.
  COMD_INLINE SlotList<N> list() {
    int size = 0;
    for (const int ofLane : sizes_) size = greater(size, ofLane);
    size = mostInWarp(size);
    for (int lane = 0; lane < lanesIn<N>; ++lane) {
      while (sizes_[lane] < size) rows_[sizes_[lane]++][lane] = own_[lane];
    }
    return {{rows_.first, rows_.stride}, size};
  }

 private:
  Rows<Slots<N>> rows_;
  Slots<N> own_;
  std::array<int, lanesIn<N>> sizes_{};
};

/// What a formula may use to work in. For lists of up to n neighbours, a shortlist has room to be
/// closed once and then added to, and there are n times the formula's `notesPerNeighbor`.
template <class N>
struct Workspace {
  static constexpr int shortlistRows(int neighbors) { return 2 * neighbors + 1; }
  static constexpr int mostNotesPerNeighbor = 6;

  std::array<Rows<Slots<N>>, 2> shortlists;
  Rows<N> notes;
};

/// Remembers which neighbours have passed a test, for the first few batches of them.
template <class N>
struct Memo {
  static constexpr int batch = 32, mostBatches = 2;

  Rows<N> notes{};  // whose bits are the marks
  int batches = 0;
  bool isFilled = false;
};

/// `Sites` is the back end's. It has `gather(slots)`, which gives x, y, z and tag as for makePair.
template <class Number, class Sites>
class Environment {
 public:
  using N = Number;

  COMD_INLINE Environment(const Sites& sites, const Slots<N>& own, const SlotList<N>& listed,
                          const Workspace<N>& workspace)
      : own(own), listed(listed), workspace(workspace), sites_(sites), mine_(sites.gather(own)) {}

  const Slots<N> own;
  const SlotList<N> listed;  // all within the potential's reach, and maybe more
  const Workspace<N> workspace;

  COMD_INLINE N tag() const { return mine_.tag; }
  COMD_INLINE IndexOf<N> species() const { return lowBits(tag(), SiteTag::speciesMask); }
  COMD_INLINE Shortlist<N> shortlist(int which) const { return {workspace.shortlists[which], own}; }

  COMD_INLINE Bond<N> bond(const Slots<N>& slots) const {
    Pair<N> pair = makePair(mine_, sites_.gather(slots));
    if constexpr (!isDouble<N>) pair.separation = pair.separation * N(lengthUnit<N>);
    N squared = inner(pair.separation, pair.separation);
    if constexpr (1 < lanesIn<N>) {
      squared = either(pair.otherTag == tag(), N(4096), squared);
    } else if (slots[0] == own[0]) {
      squared = 4096;
    }
    return {slots, pair.separation, squared, pair.otherTag};
  }

  /// Calls `visit(row, bond)` for all in a list.
  template <class Visitor>
  COMD_INLINE void forEach(const SlotList<N>& list, const Visitor& visit) const {
    for (int row = 0; row < list.size; ++row) {
      list.rows.expect(lesser(row + 6, list.size - 1));
      visit(row, bond(list.rows[row]));
    }
  }

  /// Calls `visit(bond)` for the neighbours in `list` that pass `test(bond)`, in their order. It
  /// tests many before it visits any, so that lanes seldom wait for each other's visits.
  template <class Test, class Visitor>
  COMD_INLINE void forEachWhere(const SlotList<N>& list, const Test& test, const Visitor& visit,
                                const Memo<N>& memo = {}) const {
    constexpr int batch = Memo<N>::batch;
    for (int first = 0; first < list.size; first += batch) {
      const bool isKept = first / batch < memo.batches;
      WordOf<N> passed(0);
      if (isKept && memo.isFilled) {
        passed = bitsOf(memo.notes[first / batch]);
      } else {
        for (int row = lesser(first + batch, list.size) - 1; row >= first; --row)
          passed = passed + passed - minusOneWhere(test(bond(list.rows[row])), N());
        if (isKept) memo.notes[first / batch] = bitCast<N>(passed);
      }
      auto marks = bitCast<std::array<WordOf<RealOf<N>>, lanesIn<N>>>(passed);
      while (true) {
        Slots<N> slots;
        std::uint32_t any = 0;
        COMD_UNROLL
        for (int lane = 0; lane < lanesIn<N>; ++lane) {
          const auto left = static_cast<std::uint32_t>(marks[lane]);
          const std::uint16_t next = list.rows[first + (left != 0 ? lowestBit(left) : 0)][lane];
          slots[lane] = left != 0 ? next : own[lane];
          marks[lane] = left & (left - 1);
          any |= left;
        }
        if (!anyLane(any != 0)) break;
        visit(bond(slots));
      }
    }
  }

 private:
  const Sites& sites_;
  decltype(std::declval<Sites>().gather(Slots<N>{})) mine_;
};

template <class N>
struct SiteEnergy {
  N energy = N(0);  // eV
  N density = N(0);
  N pairs = N(0);      // within the cutoff
  N pastTable = N(0);  // 1 if the density lies past the end of F's table
};

/// Stands for a formula's `forces` where none are wanted.
struct OnlyEnergy {
  COMD_INLINE static bool wantsEnergy() { return true; }
  template <class... Terms>
  COMD_INLINE static void pull(const Terms&... /*terms*/) {}
  template <class... Terms>
  COMD_INLINE static void screen(const Terms&... /*terms*/) {}
};
template <class Forces>
inline constexpr bool wantsForces = !std::is_same_v<Forces, OnlyEnergy>;

/// Calls `formula(species, inputs)`, in double, for one lane after the other.
template <class N, std::size_t Count, class Formula>
COMD_INLINE auto laneByLane(const IndexOf<N>& species, const std::array<N, Count>& inputs,
                            const Formula& formula) {
  using Lanes = std::array<RealOf<N>, lanesIn<N>>;
  using Inputs = std::array<double, Count>;
  constexpr std::size_t results = std::tuple_size_v<decltype(formula(0, Inputs{}))>;
  const auto speciesOf = bitCast<std::array<std::int32_t, lanesIn<N>>>(species);
  const auto given = bitCast<std::array<Lanes, Count>>(inputs);
  std::array<Lanes, results> found;
  for (int lane = 0; lane < lanesIn<N>; ++lane) {
    Inputs numbers;
    COMD_UNROLL
    for (std::size_t k = 0; k < Count; ++k) numbers[k] = given[k][lane];
    const auto ofLane = formula(speciesOf[lane], numbers);
    COMD_UNROLL
    for (std::size_t k = 0; k < results; ++k) found[k][lane] = static_cast<RealOf<N>>(ofLane[k]);
  }
  return bitCast<std::array<N, results>>(found);
}

}  // namespace comd
