// Runs the kernels for pairs on threads, and owns their lists.
#include "pair_engine.hpp"

#include "tile_threads.hpp"

namespace comd::openmp {
namespace {

class ThreadedEngine final : public PairEngine {
 public:
  ThreadedEngine(Device& memory, KernelChoice& choice, const Potential& potential,
                 Precision precision)
      : memory_(memory), choice_(choice), evaluator_(potential, precision), threads_(memory) {}

  TileBudget tileBudget(const TileDemand& /*demand*/) const override {
    // Large tiles list few pairs twice, and a sweep along z keeps their working set in cache.
    // But many threads wait long for the last one.
    const int threads = threads_.count();
    return {.sites = TileView::mostSites / (threads > 4 ? 2 : 1),
            .workers = threads,
            .haloCost = 0.2,
            .rowCost = 0.5,
            .tileCost = 10};
  }

  bool buildLists(const TileView& tiles, const AtomView& atoms) override {
    while (std::ssize(lists_) > tiles.count) lists_.pop_back();
    while (std::ssize(lists_) < tiles.count) lists_.emplace_back(memory_);
    const ShellRadii radii =
        std::visit([&](const auto& potential) { return ShellRadii(potential, tiles.searchRadius); },
                   *evaluator_);
    std::atomic<bool> crowded = false;
    const auto search = [&](int tile, std::byte* scratch) {
      Lists& lists = lists_[tile];
      const int own = tiles.atomsOf(tile).ownCount;
      lists.shells.reserve(own);
      lists.places.reserve(static_cast<std::size_t>(tiles.typicalNeighbors * (0.55 * own + 8)) +
                           mostLanes);
      SearchResult result{};
      while ((result = choice_.kernels().search(tiles, tile, atoms, radii, lists.view(),
                                                scratch)) == SearchResult::needsRoom) {
        lists.places.reserve(lists.places.capacity() * 5 / 4 + mostNeighbors);
      }
      if (result == SearchResult::crowded) crowded = true;
    };
    // In the two parts that the passes use, so that a thread builds the lists it will read.
    threads_.forEach(occupiedIn(tiles, {0, tiles.interiorCount}), scratchBytes(tiles), search);
    threads_.forEach(occupiedIn(tiles, {tiles.interiorCount, tiles.count}), scratchBytes(tiles),
                     search);
    return !crowded;
  }

  std::array<int, 2> endListLengths(const TileView& tiles, int tile) override {
    const ShellEnds* shells = lists_[tile].shells.data();
    return {shells[0].all, shells[tiles.atomsOf(tile).ownCount - 1].all};
  }

  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const AtomView& atoms) override {
    if (choice_.isOpen()) race(request, range, tiles, atoms);
    sum(choice_.kernels(), request, occupiedIn(tiles, range), tiles, atoms);
  }

 private:
  void sum(const Kernels& kernels, const PassRequest& request, const std::vector<int>& occupied,
           const TileView& tiles, const AtomView& atoms) {
    threads_.forEach(occupied, scratchBytes(tiles), [&](int tile, std::byte* scratch) {
      kernels.sum(*evaluator_, request, tiles.atomsOf(tile), atoms, lists_[tile].view(), scratch);
    });
  }

  /// Times an ordinary step's pass on one tile for each thread. The real pass then writes over what
  /// that left.
  void race(PassRequest request, TileRange range, const TileView& tiles, const AtomView& atoms) {
    std::vector<int> track = occupiedIn(tiles, range);
    if (track.empty()) return;
    track.resize(std::min<std::size_t>(track.size(), threads_.count()));
    request.measure = false;
    choice_.runLap([&](const Kernels& kernels) {
      const double start = omp_get_wtime();
      sum(kernels, request, track, tiles, atoms);
      return omp_get_wtime() - start;
    });
    if (request.kind == PassKind::force) choice_.keepFastest();
  }

  /// They are first touched by the thread that builds them.
  struct Lists {
    explicit Lists(Device& memory) : shells(memory), places(memory) {}
    Buffer<ShellEnds> shells;
    Buffer<Place> places;
    TileLists view() const { return {shells.data(), places.data(), places.capacity()}; }
  };

  Device& memory_;
  KernelChoice& choice_;
  HostEvaluator evaluator_;
  TileThreads threads_;
  std::vector<Lists> lists_;  // by tile
};

}  // namespace

std::unique_ptr<PairEngine> makeThreadedEngine(Device& memory, KernelChoice& choice,
                                               const Potential& potential, Precision precision) {
  return std::make_unique<ThreadedEngine>(memory, choice, potential, precision);
}

}  // namespace comd::openmp
