// Shares out a multiprocessor's shared memory between tables and tiles, and launches the passes.
#include "pair_engine.cuh"

#include <deque>

#include "pair_sums.cuh"
#include "physics/safe_zone.hpp"
#include "tile_order.cuh"

namespace comd::cuda {
namespace {

constexpr int bankRowBytes = 128;
/// Pairs closer than this share of the cutoff, or this distance, are too rare to need speed.
constexpr double rareShare = 0.35;
constexpr double rareDistance = 1.7;  // Å
/// Shares of shared memory: for a table's copies, for a table that has only one, and for the tile
/// that the list search holds beside its lists.
constexpr double tableShare = 0.48;
constexpr double oneCopyShare = 0.6;
constexpr double searchShare = 0.4;
/// With less room than for a 4 × 4 × 4 tile, the halo would be most of the work.
constexpr int fewestStagedCells = 512;

/// The most copies of the table from `firstInterval` on that fit in `bytes`, or else as much of its
/// outer part as does.
template <class TableType>
PassLayout fitTable(const TableType& table, int firstInterval, double bytes) {
  constexpr int cellBytes = sizeof(TableCell<TableType>);
  PassLayout layout;
  if (table.sections == 0) return layout;
  const int room = static_cast<int>(bytes) / bankRowBytes * bankRowBytes / cellBytes;
  const int pairFunctions = table.sections - table.densities;
  // Pairs grow in number as r², and each reads one pair function and one or two densities. Both
  // bands start where a further cell would serve as many look-ups.
  const double lead =
      std::sqrt((table.densities > 1 ? 1.5 : 1) * std::max(pairFunctions, 1) / table.densities);
  const auto cellsFrom = [&](int first) {
    layout.densities = Band::of<TableType>(0, table.densities,
                                           std::max(firstInterval, static_cast<int>(first / lead)),
                                           table.densityIntervals, 0);
    layout.pairFunctions =
        Band::of<TableType>(table.densities, pairFunctions, std::max(firstInterval, first),
                            table.intervals, layout.densities.cells());
    return layout.densities.cells() + layout.pairFunctions.cells();
  };
  int first = 0;
  while (cellsFrom(first) > room) first += 16;
  const int cells = cellsFrom(first);
  layout.complete = layout.densities.first == firstInterval &&
                    (pairFunctions == 0 || layout.pairFunctions.first == firstInterval);
  while (2 * layout.copies * cellBytes <= bankRowBytes && 2 * layout.copies * cells <= room)
    layout.copies *= 2;
  layout.tableBytes =
      (layout.copies * cells * cellBytes + bankRowBytes - 1) / bankRowBytes * bankRowBytes;
  return layout;
}

class GpuEngine final : public PairEngine {
 public:
  GpuEngine(Device& memory, Gpu& gpu, const Potential& potential, Precision precision)
      : memory_(memory),
        gpu_(gpu),
        evaluator_(potential.makeEvaluator(precision,
                                           [&](std::span<const std::byte> table) {
                                             return tables_.emplace_back(memory).upload(table);
                                           })),
        siteBytes_(precision == Precision::mixed ? sizeof(Site<float>) : sizeof(Site<double>)),
        lists_(memory, gpu, siteBytes_ / 16),
        orderMemory_(memory),
        tickets_(memory),
        spill_(memory) {
    tickets_.zeroed(1);
    zone_ =
        findSafeZone(potential, precision, std::min(rareShare * potential.cutoff, rareDistance));
    std::visit(
        [&]<class Formula>(const Formula& formula) {
          firstInterval_ =
              formula.locate(static_cast<typename Formula::Real>(zone_.closest * zone_.closest))
                  .interval;
        },
        evaluator_);
    for (const PassKind kind : {PassKind::density, PassKind::force}) {
      visitPass(evaluator_, {kind, true, 0}, [&](const auto& pass) {
        PassLayout layout = fitTable(pass.table(), firstInterval_, tableShare * gpu.sharedBytes());
        if (!layout.complete)
          layout = fitTable(pass.table(), firstInterval_, oneCopyShare * gpu.sharedBytes());
        tableBytes_ = std::max<std::size_t>(tableBytes_, layout.tableBytes);
      });
    }
  }

  TileBudget tileBudget(double atomsPerCell) const override {
    const double fewestSites = fewestStagedCells * std::max(1.0, atomsPerCell);
    const double room = static_cast<double>(gpu_.sharedBytes() - tableBytes_) / siteBytes_;
    const double searchRoom = searchShare * gpu_.sharedBytes() / sizeof(float4);
    // Without room for a useful tile, the stage goes to global memory.
    const double sites = fewestSites * siteBytes_ > gpu_.sharedBytes()
                             ? 2 * fewestSites
                             : std::max(fewestSites, std::min(searchRoom, room));
    return {.sites = static_cast<int>(std::min<double>(sites, TileView::mostSites)) / bankClasses *
                     bankClasses,
            .workers = gpu_.processors(),
            .haloCost = 0.1,
            .rowCost = 0.5,
            .tileCost = 50};
  }

  bool buildLists(const TileView& tiles, const AtomView& atoms) override {
    order_ = fullestFirst(gpu_, tiles, orderMemory_);
    return lists_.build(tiles, atoms);
  }

  int firstListLength(int /*tile*/, std::uint32_t own) override {
    std::uint16_t length = 0;
    memory_.download(&length, lists_.view().counts + own, sizeof length);
    return length;
  }

  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const AtomView& atoms) override {
    if (tiles.ownedAtoms == 0) return;
    visitPass(evaluator_, request,
              [&]<class Pass>(const Pass& pass) { launch(pass, request, range, tiles, atoms); });
  }

  /// That saves two launches a step, but costs each tile at the edge one more load in a chain.
  bool stagesImages(std::size_t atoms) const override { return atoms < 300'000; }
  Lead lead() const override { return Lead::replayed; }

 private:
  template <class Pass>
  void launch(const Pass& pass, const PassRequest& request, TileRange range, const TileView& tiles,
              const AtomView& atoms) {
    const int sites = (tiles.mostStaged + bankClasses - 1) / bankClasses * bankClasses;
    const std::size_t stageBytes = sites * siteBytes_;
    const int blocks = std::min(range.end - range.first, gpu_.processors());
    const bool onChip = stageBytes <= gpu_.sharedBytes();
    PassLayout layout;
    if (onChip) {
      layout = fitTable(pass.table(), firstInterval_, gpu_.sharedBytes() - stageBytes);
    } else {
      layout = {.stageSites = sites, .spill = spill_.reserve(blocks * stageBytes)};
    }
    layout.closestSquared =
        1.001 * zone_.closest * zone_.closest;  // room for the rounding of roots
    layout.largestTag = zone_.largestTag;
    gpu_.launch(onChip ? sumTiles<Pass, true> : sumTiles<Pass, false>, blocks, passThreads<Pass>,
                onChip ? layout.tableBytes + stageBytes : 0, pass, tiles, range, order_, atoms,
                lists_.view(), layout, tickets_.data(),
                PassStep{DensityReceipt::stampOf(request.step), request.batch, request.judges});
  }

  Device& memory_;
  Gpu& gpu_;
  std::deque<Buffer<std::byte>> tables_;
  Evaluator evaluator_;
  std::size_t siteBytes_;
  SafeZone zone_;
  int firstInterval_ = 0;       // of that zone, and so past any wall
  std::size_t tableBytes_ = 0;  // of shared memory, kept free of tiles
  NeighborLists lists_;
  Buffer<int> orderMemory_;
  const int* order_ = nullptr;
  Buffer<unsigned> tickets_;
  Buffer<std::byte> spill_;
};

}  // namespace

std::unique_ptr<PairEngine> makeGpuEngine(Device& memory, Gpu& gpu, const Potential& potential,
                                          Precision precision) {
  return std::make_unique<GpuEngine>(memory, gpu, potential, precision);
}

}  // namespace comd::cuda
