// Runs a site pass on one tile, with another atom in each lane. The shares are summed by slot, in
// the thread's own memory, and go to the rank's sums at the end.
#pragma once

#include "lanes.hpp"
#include "physics/site_passes.hpp"
#include "support/atomics.hpp"

namespace comd::openmp::COMD_SIMD {

template <class Pass>
class SiteTile {
  using Real = typename Pass::Real;
  using N = Lanes<Real>;
  using Word = WordOf<Real>;
  static constexpr int recordSize = Pass::components > 4 ? 8 : 4;

 public:
  struct Sites {
    N x, y, z, tag;
  };

  COMD_INLINE SiteTile(const TileAtoms& tile, int listRows, std::byte* scratch)
      : tile_(tile),
        sites_(carve<Site<Real>>(scratch, tile.loadedCount)),
        sums_(carve<Word>(scratch, std::size_t(tile.loadedCount) * recordSize)) {
    const int rows = Workspace<N>::shortlistRows(listRows);
    for (auto& shortlist : workspace_.shortlists) shortlist = {carve<Slots<N>>(scratch, rows), 1};
    workspace_.notes = {carve<N>(scratch, Pass::notesPerNeighbor * listRows), 1};
  }

  COMD_INLINE void run(const Pass& pass, const SiteListView& lists, std::size_t firstPlace,
                       const AtomView& atoms, const ShareSums& totals) const {
    for (int slot = 0; slot < tile_.loadedCount; ++slot)
      sites_[slot] = pass.siteOf(atoms, tile_.loaded[slot], slot);
    memset(sums_, 0, sizeof(Word) * recordSize * tile_.loadedCount);

    for (int first = 0; first < tile_.ownCount; first += lanesIn<N>) {
      const int count = lesser(lanesIn<N>, tile_.ownCount - first);
      Slots<N> own{};
      int longest = 0;
      for (int lane = 0; lane < count; ++lane) {
        own[lane] = tile_.ownSlots[first + lane];
        longest = greater<int>(longest, lists.lengths[firstPlace + first + lane]);
      }
      const Rows<const Slots<N>> rows{
          reinterpret_cast<const Slots<N>*>(lists.listAt(firstPlace + first)),
          SiteListView::groupSize / lanesIn<N>};
      pass.run(Environment<N, SiteTile>(*this, own, {rows, longest}, workspace_), *this, count,
               atoms, [&](int slot) { return tile_.loaded[slot]; });
    }

    for (int slot = 0; slot < tile_.loadedCount; ++slot) {
      for (int k = 0; k < Pass::components; ++k) {
        const Word sum = sums_[slot * recordSize + k];
        if (sum != 0) AtomicSum::add(totals.at(k, tile_.loaded[slot]), ShareSums::widened(sum));
      }
    }
  }

  COMD_INLINE Sites gather(const Slots<N>& slots) const {
    const auto fields = gatherRecords<4, Real>([&](int lane) { return &sites_[slots[lane]].x; });
    return {fields[0], fields[1], fields[2], fields[3]};
  }
  COMD_INLINE void add(const Slots<N>& slots,
                       const std::array<WordOf<N>, Pass::components>& words) const {
    addToRecords<Word>(words, [&](int lane) { return sums_ + slots[lane] * recordSize; });
  }

 private:
  TileAtoms tile_;
  Site<Real>* sites_;
  Word* sums_;
  Workspace<N> workspace_;
};

}  // namespace comd::openmp::COMD_SIMD
