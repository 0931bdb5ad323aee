// The sites of a tile's atoms and of those around it, by slot, in a thread's scratch memory. They
// are kept in the pieces that are loaded at once:
//
//   x y z tag | x y z tag | ...                 where a vector holds four numbers or more
//   x y | x y | ...  and  z tag | z tag | ...   otherwise
#pragma once

#include "lanes.hpp"

namespace comd::openmp::COMD_SIMD {

template <class Real>
class TileSites {
  using N = Lanes<Real>;
  static constexpr int pieceSize = loadsQuads<Real> ? 4 : 16 / sizeof(Real);
  static constexpr int pieces = 4 / pieceSize;

 public:
  struct Sites {
    N x, y, z, tag;
  };

  COMD_INLINE TileSites(std::size_t count, std::byte*& scratch) {
    for (Real*& piece : pieces_) piece = carve<Real>(scratch, count * pieceSize);
  }

  COMD_INLINE void set(std::size_t slot, Site<Real> site) const {
    field(slot, 0) = site.x;
    field(slot, 1) = site.y;
    field(slot, 2) = site.z;
    field(slot, 3) = site.tag;
  }

  /// One site, in every lane.
  COMD_INLINE Sites broadcast(std::size_t slot) const {
    return {N(field(slot, 0)), N(field(slot, 1)), N(field(slot, 2)), N(field(slot, 3))};
  }

  /// The next vector of sites in a list.
  COMD_INLINE Sites gather(const Place* list) const {
    const auto gatherFrom = [&](const Real* piece) {
      return gatherRecords<pieceSize, Real>(
          [&](int lane) { return recordAt<pieceSize>(piece, list[lane]); });
    };
    auto front = gatherFrom(pieces_[0]);
    if constexpr (pieces == 1) {
      return {front[0], front[1], front[2], front[3]};
    } else {
      auto back = gatherFrom(pieces_[1]);
      return {front[0], front[1], back[0], back[1]};
    }
  }

 private:
  COMD_INLINE Real& field(std::size_t slot, int k) const {
    return pieces_[k / pieceSize][slot * pieceSize + k % pieceSize];
  }

  std::array<Real*, pieces> pieces_;
};

}  // namespace comd::openmp::COMD_SIMD
