// Site energies on the CPU: the shared lists, and the vector kernels on threads.
#include "backend.hpp"
#include "engine/site_lists.hpp"
#include "physics/site_evaluator.hpp"
#include "tile_threads.hpp"

namespace comd::openmp {
namespace {

/// See site_sums.hpp.
std::size_t siteScratchBytes(const TileView& tiles, const SiteListView& lists) {
  using Room = Workspace<double>;
  constexpr std::size_t siteAndSums = 96, vector = 64, alignment = 512;
  return tiles.mostLoaded * siteAndSums + alignment +
         (Room::shortlistRows(lists.rows) + Room::mostNotesPerNeighbor * lists.rows) * vector;
}

class ThreadedSiteKernels final : public SiteKernels {
 public:
  ThreadedSiteKernels(Device& memory, KernelChoice& choice, const Potential& potential,
                      Precision precision)
      : evaluator_(potential.makeSiteEvaluator(precision, tables_.placer())), threads_(memory) {
    choice.keepFastest();  // without a race, which would hand out shares twice, that is the widest
    kernels_ = &choice.kernels();
  }

  /// An atom's neighbours cost the same wherever they are, so tiles can be small enough for a
  /// cache.
  TileBudget tileBudget(const TileDemand& demand) const override {
    return {.sites = static_cast<int>(
                std::clamp<double>(2000 * demand.atomsPerCell, 8000, TileView::mostSites)),
            .workers = threads_.count(),
            .haloCost = 0.03,
            .rowCost = 0.1,
            .tileCost = 3};
  }

  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const SiteListView& lists, const AtomView& atoms) override {
    threads_.forEach(occupiedIn(tiles, range), siteScratchBytes(tiles, lists),
                     [&](int tile, std::byte* scratch) {
                       const TileAtoms ofTile = tiles.atomsOf(tile);
                       kernels_->sumSites({evaluator_, request, ofTile, lists,
                                           SiteListView::firstPlace(tile, ofTile), atoms},
                                          scratch);
                     });
  }

 private:
  HostTables tables_;
  SiteEvaluator evaluator_;
  TileThreads threads_;
  const Kernels* kernels_;
};

}  // namespace

std::unique_ptr<PairEngine> OpenmpBackend::makeSiteEngine(const Potential& potential,
                                                          Precision precision) {
  return std::make_unique<SiteEngine<OpenmpBackend>>(
      *this, std::make_unique<ThreadedSiteKernels>(*this, choice_, potential, precision));
}

}  // namespace comd::openmp
