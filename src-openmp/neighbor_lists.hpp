// Builds one tile's half lists. The search runs in float, on coordinates within the tile: a list
// may hold a pair too many, which changes nothing.
#pragma once

#include "lanes.hpp"

namespace comd::openmp::COMD_SIMD {

/// It sorts each list into so many shells (see shells.hpp).
template <int Shells>
class TileSearch {
 public:
  TileSearch(const TileView& tiles, int tile, const AtomView& atoms, const ShellRadii& radii,
             std::byte* scratch)
      : size_(tiles.loadedCells(tile).size), radiiSquared_(radii.squared) {
    const TileAtoms loaded = tiles.atomsOf(tile);
    const std::size_t room = loaded.loadedCount + 2 * mostLanes;
    sites_ = {carve<float>(scratch, room), carve<float>(scratch, room),
              carve<float>(scratch, room)};
    for (int shell = 1; shell < Shells; ++shell) outer_[shell] = carve<Place>(scratch, room);
    const Vec3 origin = tiles.origin(tile);
    for (int slot = 0; slot < loaded.loadedCount; ++slot) {
      sites_.set(slot, toFloat(atoms.position[loaded.loaded[slot]] - origin));
    }
    for (std::size_t slot = loaded.loadedCount; slot < room; ++slot) sites_.set(slot, {});

    const auto cells = product<std::uint32_t>(size_);
    firstSlots_ = carve<std::uint16_t>(scratch, cells + 1);
    for (std::uint32_t cell = 0; cell <= cells; ++cell)
      firstSlots_[cell] = tiles.firstSlot(tile, cell);
  }

  SearchResult run(const TileLists& lists) {
    ShellEnds* shells = lists.shells;
    std::size_t used = 0;
    for (int z = layers; z < size_.z - layers; ++z) {
      for (int y = layers; y < size_.y - layers; ++y) {
        for (int x = layers; x < size_.x - layers; ++x) {
          const std::uint16_t* cell = firstSlots_ + x + size_.x * (y + size_.y * z);
          if (cell[0] == cell[1]) continue;
          findRuns({x, y, z}, cell);
          for (int slot = cell[0]; slot < cell[1]; ++slot) {
            if (used + candidates_ + mostLanes > lists.capacity) return SearchResult::needsRoom;
            const ShellEnds found = search(slot, lists.places + used);
            if (found.all > PairEngine::mostNeighbors) return SearchResult::crowded;
            used += found.all;
            *shells++ = found;
          }
        }
      }
    }
    // A last, partly empty vector reads on past its list, and must find valid slots there.
    for (int k = 0; k < mostLanes; ++k) lists.places[used + k] = 0;
    return SearchResult::done;
  }

 private:
  static constexpr int layers = CellGrid::layers;
  struct Run {
    int first, end;
  };

  /// The runs of slots in which the atoms of one cell look for neighbours: all later ones, and the
  /// earlier ones that are in the halo. The first run is the cell's own row, from each atom on.
  void findRuns(const Int3& at, const std::uint16_t* cell) {
    runCount_ = 0;
    candidates_ = 0;
    const auto add = [&](int first, int end) {
      runs_[runCount_++] = {first, end};
      candidates_ += end - first;
    };
    for (int dz = 0; dz <= layers; ++dz) {
      for (int dy = dz == 0 ? 0 : -layers; dy <= layers; ++dy) {
        const std::uint16_t* later = cell + size_.x * (dy + size_.y * dz);
        add(later[-layers], later[layers + 1]);
      }
    }
    const auto inHalo = [](int place, int size) {
      return place < layers || place >= size - layers;
    };
    const auto nearHalo = [&](int place, int size) {
      return inHalo(place - layers, size) || inHalo(place + layers, size);
    };
    if (!nearHalo(at.x, size_.x) && !nearHalo(at.y, size_.y) && !inHalo(at.z - layers, size_.z))
      return;
    for (int dz = -layers; dz <= 0; ++dz) {
      for (int dy = -layers; dy <= (dz == 0 ? 0 : layers); ++dy) {
        const std::uint16_t* earlier = cell + size_.x * (dy + size_.y * dz);
        if (inHalo(at.y + dy, size_.y) || inHalo(at.z + dz, size_.z)) {
          add(earlier[-layers], earlier[layers + 1]);
          continue;
        }
        if (at.x < 2 * layers) add(earlier[-layers], earlier[layers - at.x]);
        if (at.x + 2 * layers >= size_.x && (dy != 0 || dz != 0)) {
          add(earlier[size_.x - layers - at.x], earlier[layers + 1]);
        }
      }
    }
  }

  ShellEnds search(int slot, Place* list) {
    using Floats = Lanes<float>;
    const Triple<Floats> centre{Floats(sites_.x[slot]), Floats(sites_.y[slot]),
                                Floats(sites_.z[slot])};
    const std::array limits = radiiSquared_;
    const TripleArrays<float> sites = sites_;
    runs_[0].first = slot + 1;
    std::array<Place*, Shells> ends = outer_;
    ends[0] = list;
    for (int k = 0, count = runCount_; k < count; ++k) {
      const Run run = runs_[k];
      for (int first = run.first; first < run.end; first += laneCount<float>) {
        const Triple<Floats> d =
            Triple<Floats>{loadLanes(sites.x + first), loadLanes(sites.y + first),
                           loadLanes(sites.z + first)} -
            centre;
        const Floats squared = dot(d, d);
        unsigned left = (1U << lesser(run.end - first, laneCount<float>)) - 1;
#pragma GCC unroll 4
        for (int shell = 0; shell < Shells; ++shell) {
          const unsigned within = left & laneBits(squared <= Floats(limits[shell]));
          ends[shell] = appendLanes(within, first, ends[shell]);
          left ^= within;
        }
      }
    }
    return join(list, ends);
  }

  /// Puts the outer shells behind the first, a whole vector at a time. With fewer than three, the
  /// inner ends coincide.
  ShellEnds join(Place* list, const std::array<Place*, Shells>& ends) const {
    std::array<std::uint16_t, Shells> counts{static_cast<std::uint16_t>(ends[0] - list)};
#pragma GCC unroll 4
    for (int shell = 1; shell < Shells; ++shell) {
      const auto count = static_cast<int>(ends[shell] - outer_[shell]);
      for (int k = 0; k < count; k += mostLanes)
        memcpy(list + counts[shell - 1] + k, outer_[shell] + k, mostLanes * sizeof(Place));
      counts[shell] = static_cast<std::uint16_t>(counts[shell - 1] + count);
    }
    return {counts[0], counts[greater(Shells - 2, 0)], counts[Shells - 1]};
  }

  Int3 size_;  // cells, with the halo
  decltype(ShellRadii::squared) radiiSquared_;
  std::array<Place*, Shells> outer_{};  // by shell: where all but the first are collected
  TripleArrays<float> sites_{};
  std::uint16_t* firstSlots_;  // by cell
  std::array<Run, 64> runs_{};
  int runCount_ = 0;
  std::size_t candidates_ = 0;  // in all runs
};

}  // namespace comd::openmp::COMD_SIMD
