// Hands tiles to threads, each with scratch memory of its own.
#pragma once

#include <omp.h>

#include <atomic>
#include <new>
#include <vector>

#include "backend/buffer.hpp"
#include "support/share.hpp"

namespace comd::openmp {

inline std::vector<int> occupiedIn(const TileView& tiles, TileRange range) {
  std::vector<int> occupied;
  for (int tile = range.first; tile < range.end; ++tile) {
    if (tiles.atomsOf(tile).ownCount > 0) occupied.push_back(tile);
  }
  return occupied;
}

class TileThreads {
 public:
  explicit TileThreads(Device& memory) {
    for (int thread = 0; thread < omp_get_max_threads(); ++thread) scratch_.emplace_back(memory);
  }

  int count() const { return static_cast<int>(scratch_.size()); }

  /// Calls `work(tile, scratch)`. Each thread starts on its own run of the tiles, the same one
  /// every time, and then helps the others from the ends of theirs.
  template <class Work>
  void forEach(const std::vector<int>& tiles, std::size_t scratchBytes, const Work& work) {
    const std::size_t count = tiles.size();
    std::vector<std::atomic_flag> taken(count);
    std::atomic<bool> outOfMemory = false;
#pragma omp parallel num_threads(scratch_.size()) if (count > 1)
    try {
      const std::size_t thread = omp_get_thread_num();
      const Share share{thread, static_cast<std::uint64_t>(omp_get_num_threads())};
      const std::size_t first = share.first(count);
      const std::size_t own = share.end(count) - first;
      for (std::size_t k = 0; k < count; ++k) {
        const std::size_t place = k < own ? first + k : (first + count - 1 - (k - own)) % count;
        if (taken[place].test() || taken[place].test_and_set()) continue;
        work(tiles[place], scratch_[thread].reserve(scratchBytes));
      }
    } catch (const std::bad_alloc&) {
      outOfMemory = true;
    }
    if (outOfMemory) throw std::bad_alloc();
  }

 private:
  std::vector<Buffer<std::byte>> scratch_;
};

}  // namespace comd::openmp
