// Shares out a multiprocessor's shared memory between tables and tiles, and launches the passes.
// It is compiled once for each precision, with COMD_REAL as the type of its pair terms.
#include "full/engine.cuh"

#include "full/pass_kernel.cuh"
#include "full/tile_order.cuh"
#include "list_search.cuh"

namespace comd::cuda::full {
namespace {

/// Shares of shared memory: for a table's copies, and for a table that has only one.
constexpr double tableShare = 0.48;
constexpr double oneCopyShare = 0.6;
/// With less room than for a 4 × 4 × 4 tile, the halo would be most of the work.
constexpr int fewestLoadedCells = 512;
/// With fewer, a pass takes half of the multiprocessors, and the next gets ready on the others.
constexpr std::size_t fewAtoms = 5000;

class Engine final : public PairEngine {
 public:
  Engine(Device& memory, Gpu& gpu, GpuPotential& potential)
      : memory_(memory),
        gpu_(gpu),
        potential_(potential),
        lists_(memory, gpu),
        orderMemory_(memory),
        tickets_(memory),
        spill_(memory) {
    tickets_.zeroed(1);
    for (const auto& [kind, ghostsNeed] : passesOf(potential.evaluator())) {
      visitPass<COMD_REAL>(
          potential.evaluator(), {kind, true, 0}, [&]<class Pass>(const Pass& pass) {
            TableLayout table = potential.fit(pass.table(), tableShare * gpu.sharedBytes());
            if (!table.isWhole())
              table = potential.fit(pass.table(), oneCopyShare * gpu.sharedBytes());
            tableBytes_ = std::max<std::size_t>(tableBytes_, table.bytes);
            siteBytes_ = Scratchpad<Pass>::slotBytes;
          });
    }
  }

  TileBudget tileBudget(const TileDemand& demand) const override {
    const double fewestSites = fewestLoadedCells * std::max(1.0, demand.atomsPerCell);
    const double room = static_cast<double>(gpu_.sharedBytes() - tableBytes_) / siteBytes_;
    // Without room for a useful tile, the scratchpad goes to global memory.
    const double sites = fewestSites * siteBytes_ > gpu_.sharedBytes()
                             ? 2 * fewestSites
                             : std::max(fewestSites, std::min(searchableSites(gpu_), room));
    return {.sites = static_cast<int>(std::min<double>(sites, TileView::mostSites)) / warpLanes *
                     warpLanes,
            .workers = demand.atoms < fewAtoms ? (gpu_.processors() + 1) / 2 : gpu_.processors(),
            .haloCost = 0.1,
            .rowCost = 0.5,
            .tileCost = 50};
  }

  bool buildLists(const TileView& tiles, const AtomView& atoms) override {
    order_ = fullestFirst(gpu_, tiles, orderMemory_);
    // Lists with a thicker skin serve for longer, so more of it comes within the cutoff.
    const double skin = tiles.searchRadius - potential_.cutoff();  // Å
    return lists_.build(tiles, atoms, potential_.cutoff() + skin * skin / 4);
  }

  std::array<int, 2> endListLengths(const TileView& tiles, int tile) override {
    const auto lengthOf = [&](int tileAfter, int more) {
      RowStart start;
      memory_.download(&start, tiles.rows + std::size_t(tileAfter) * tiles.rowsPerTile,
                       sizeof start);
      std::uint16_t length = 0;
      memory_.download(&length, lists_.view().counts + start.own + more, sizeof length);
      return length;
    };
    return {lengthOf(tile, 0), lengthOf(tile + 1, -1)};
  }

  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const AtomView& atoms) override {
    visitPass<COMD_REAL>(potential_.evaluator(), request,
                         [&](const auto& pass) { launch(pass, request, range, tiles, atoms); });
  }

 private:
  template <class Pass>
  void launch(const Pass& pass, const PassRequest& request, TileRange range, const TileView& tiles,
              const AtomView& atoms) {
    PassLayout layout{.zone = potential_.zone(), .slots = scratchpadSlots(tiles.mostLoaded)};
    const std::size_t scratchpadBytes = layout.slots * siteBytes_;
    const int blocks = std::min(range.end - range.first, gpu_.processors());
    const bool onChip = scratchpadBytes + GpuPotential::leastBytes <= gpu_.sharedBytes();
    if (onChip) {
      layout.table = potential_.fit(pass.table(), gpu_.sharedBytes() - scratchpadBytes);
    } else {
      layout.spill = spill_.reserve(blocks * scratchpadBytes);
    }
    gpu_.launch(onChip ? sumTiles<Pass, true> : sumTiles<Pass, false>, blocks, passThreads<Pass>,
                onChip ? layout.table.bytes + scratchpadBytes : 0, pass, tiles, range, order_,
                atoms, lists_.view(), layout, tickets_.data(), PassStep(request));
  }

  Device& memory_;
  Gpu& gpu_;
  GpuPotential& potential_;
  std::size_t siteBytes_ = 0;
  std::size_t tableBytes_ = 0;  // of shared memory, kept free of tiles
  NeighborLists lists_;
  Buffer<int> orderMemory_;
  const int* order_ = nullptr;
  Buffer<unsigned> tickets_;
  Buffer<std::byte> spill_;
};

}  // namespace

template <>
std::unique_ptr<PairEngine> makeEngine<COMD_REAL>(Device& memory, Gpu& gpu,
                                                  GpuPotential& potential) {
  return std::make_unique<Engine>(memory, gpu, potential);
}

}  // namespace comd::cuda::full
