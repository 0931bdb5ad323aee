// A potential's tables in the GPU's memory, and how much of them a pass can hold in shared memory.
#pragma once

#include <deque>
#include <map>

#include "backend/buffer.hpp"
#include "pair_terms.cuh"
#include "physics/safe_zone.hpp"

namespace comd::cuda {

/// The SafeZone, as the kernels test it.
struct ZoneLimits {
  unsigned closestKey;  // pairs up to this are outside it
  double largestTag;
};

class GpuPotential {
 public:
  /// Of shared memory, that any table needs.
  static constexpr int leastBytes = 128;

  GpuPotential(Device& memory, const Potential& potential, Precision precision);

  const Evaluator& evaluator() const { return evaluator_; }
  const ZoneLimits& zone() const { return zone_; }
  double cutoff() const { return cutoff_; }

  /// The most copies of the table that fit in `bytes`, or else as much of its outer part as does.
  template <class TableType>
  TableLayout fit(const TableType& table, double bytes) {
    if constexpr (TableType::span == 0) {
      return {.complete = Complete::all};
    } else {
      constexpr int cellBytes = sizeof(TableCell<TableType>);
      const int room = static_cast<int>(bytes) / bankRowBytes * bankRowBytes / cellBytes;
      TableLayout layout{.texture = textureOf(table.numbers, cellBytes)};
      const int pairFunctions = table.sections - table.densities;
      // Pairs grow in number as r², and each reads one pair function and one or two densities. Both
      // bands start where a further cell would serve as many look-ups.
      const double lead =
          std::sqrt((table.densities > 1 ? 1.5 : 1) * std::max(pairFunctions, 1) / table.densities);
      const auto cellsFrom = [&](int first, int heldPairFunctions) {
        const int firstDensity = std::min(firstInterval_, table.densityIntervals - 1);
        layout.densities = Band::of<TableType>(
            0, table.densities, std::max(firstDensity, static_cast<int>(first / lead)),
            table.densityIntervals, 0);
        layout.pairFunctions =
            Band::of<TableType>(table.densities, heldPairFunctions, std::max(firstInterval_, first),
                                table.intervals, layout.densities.cells());
        return layout.densities.cells() + layout.pairFunctions.cells();
      };
      layout.complete = Complete::all;
      if (cellsFrom(0, pairFunctions) > room) {
        const int held = holdsPartOf<TableType>(Holds::pairFunction) ? pairFunctions : 0;
        int first = 0;
        while (cellsFrom(first, held) > std::max(room, 0)) first += 16;
        layout.complete = first == 0 ? Complete::densities : Complete::none;
      }
      const int cells =
          std::max(layout.densities.cells() + layout.pairFunctions.cells(), int{TableType::span});
      while (2 * layout.copies * cellBytes <= bankRowBytes && 2 * layout.copies * cells <= room)
        layout.copies *= 2;
      layout.bytes =
          (layout.copies * cells * cellBytes + bankRowBytes - 1) / bankRowBytes * bankRowBytes;
      return layout;
    }
  }

 private:
  static constexpr int bankRowBytes = 128;

  struct Texture {
    Texture(const Buffer<std::byte>& table, std::size_t cellBytes);
    Texture(const Texture&) = delete;
    Texture& operator=(const Texture&) = delete;
    ~Texture() { Destroyer<cudaTextureObject_t, cudaDestroyTextureObject>()(handle); }

    cudaTextureObject_t handle = 0;
  };
  cudaTextureObject_t textureOf(const void* numbers, std::size_t cellBytes);

  std::deque<Buffer<std::byte>> tables_;
  std::map<const void*, Texture> textures_;
  Evaluator evaluator_;
  double cutoff_;
  ZoneLimits zone_{};
  int firstInterval_ = 0;  // of that zone, and so past any wall
};

}  // namespace comd::cuda
