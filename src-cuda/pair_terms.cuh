// The terms of two pairs. They go through each step together, so that their chains of dependent
// operations overlap.
#pragma once

#include "physics/passes.hpp"
#include "table_readers.cuh"

namespace comd::cuda {

/// An integer that never falls as r² grows. One instruction finds the least of three.
__host__ __device__ inline unsigned sortKeyOf(double squared) { return highWord(squared); }
__host__ __device__ inline unsigned sortKeyOf(float squared) { return bitsOf(squared); }

template <class T>
using Two = std::array<T, 2>;
template <class Pass>
using TableOf = decltype(std::declval<Pass>().table());
template <class Pass>
using TermsOf = Terms<typename Pass::Real, Pass::sumCount>;

/// With the reader of a table that is all in one place.
template <class Pass, class Reader>
__device__ __forceinline__ Two<TermsOf<Pass>> termsOf(const Pass& pass,
                                                      const Two<Pair<typename Pass::Real>>& pairs,
                                                      const Two<bool>& inside,
                                                      const Reader& reader) {
  Two<Radial<typename Pass::Real>> radials;
#pragma unroll
  for (int k = 0; k < 2; ++k) radials[k] = pass.potential.locate(pairs[k].squared);
  Two<TermsOf<Pass>> terms;
#pragma unroll
  for (int k = 0; k < 2; ++k) terms[k] = pass.terms(pairs[k], radials[k], inside[k], reader);
  return terms;
}

/// Reads from shared memory what is there, and fetches the rest. Where two atoms give each other
/// the same density, it reads that only once.
template <class TableType, Complete complete = Complete::none>
struct SplitTable {
  BandReader<TableType> bands;
};

/// A fetch takes long, so all must be under way before any is used. The formula is therefore run
/// twice: with a reader that only starts them, and with one that hands them out. The compiler drops
/// the rest of the first run.
template <class Pass, Complete complete>
__device__ __forceinline__ Two<TermsOf<Pass>> termsOf(
    const Pass& pass, const Two<Pair<typename Pass::Real>>& pairs, const Two<bool>& inside,
    const SplitTable<TableOf<Pass>, complete>& split) {
  using TableType = TableOf<Pass>;
  using Window = WindowOf<TableType>;
  struct LookUp {
    Window window;
    int section;
    bool held, repeated;
  };
  const TableLayout& layout = split.bands.layout();
  Two<Radial<typename Pass::Real>> radials;
  Two<std::array<LookUp, 3>> lookUps;
#pragma unroll
  for (int k = 0; k < 2; ++k) {
    radials[k] = pass.potential.locate(pairs[k].squared);
    int made = 0;
    auto start = [&](int section, int interval, Holds holds) {
      LookUp& lookUp = lookUps[k][made];
      const bool density = holds == Holds::density;
      const int cell = section * pass.table().cellsPerSection() + interval * TableType::stride;
      const Band& band = layout.bandOf(holds);
      lookUp.section = section;
      const bool banded = complete == Complete::all || holdsPartOf<TableType>(holds);
      lookUp.held = banded && (complete != Complete::none || interval >= band.first);
      lookUp.repeated = density && made > 0 && section == lookUps[k][0].section;
      const bool wanted = inside[k] && !lookUp.repeated;
      if (banded) {
        // Lanes that want nothing all read one cell, which costs no more than one lane.
        const bool here = wanted && lookUp.held;
        lookUp.window =
            split.bands.held(here ? section : band.firstSection, here ? interval : 0, holds);
        if (wanted && !here) lookUp.window = fetchWindow<TableType>(layout.texture, cell);
      } else {
        lookUp.window = fetchWindow<TableType>(layout.texture, wanted ? cell : 0);
      }
      made += 1;
      return Window{};
    };
    pass.terms(pairs[k], radials[k], inside[k], start);
  }
  Two<TermsOf<Pass>> terms;
#pragma unroll
  for (int k = 0; k < 2; ++k) {
    int made = 0;
    auto handOut = [&](int /*section*/, int /*interval*/, Holds /*holds*/) {
      LookUp& lookUp = lookUps[k][made++];
      if (lookUp.held) lookUp.window = BandReader<TableType>::expanded(lookUp.window);
      if (lookUp.repeated) lookUp.window = lookUps[k][0].window;
      return lookUp.window;
    };
    terms[k] = pass.terms(pairs[k], radials[k], inside[k], handOut);
  }
  return terms;
}

}  // namespace comd::cuda
