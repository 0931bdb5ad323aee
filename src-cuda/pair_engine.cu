// Shares out a multiprocessor's shared memory between tables and tiles, and launches the passes.
#include "pair_engine.cuh"

#include <deque>

#include "pair_sums.cuh"
#include "physics/safe_zone.hpp"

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

/// The most copies of the table's common part that fit in `bytes`.
template <class TableType>
PassLayout fitTable(const TableType& table, int firstInterval, double bytes) {
  PassLayout layout{.firstInterval = firstInterval};
  constexpr int cellBytes = sizeof(TableCell<TableType>);
  const double copyBytes =
      1.0 * table.sections * layout.partOf(table).cellsPerSection() * cellBytes;
  if (table.sections == 0 || copyBytes > bytes) return layout;
  layout.copies = bankRowBytes / cellBytes;
  while (layout.copies * copyBytes > bytes) layout.copies /= 2;
  layout.tableBytes =
      static_cast<int>(std::ceil(layout.copies * copyBytes / bankRowBytes)) * bankRowBytes;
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
        tickets_(memory),
        spill_(memory) {
    tickets_.zeroed(1);
    zone_ =
        findSafeZone(potential, precision, std::min(rareShare * potential.cutoff, rareDistance));
    std::visit(
        [&]<class Formula>(const Formula& formula) {
          firstInterval_ = formula
                               .locate(static_cast<typename Formula::Real>(0.999 * zone_.closest *
                                                                           zone_.closest))
                               .interval;
        },
        evaluator_);
    for (const PassKind kind : {PassKind::density, PassKind::force}) {
      visitPass(evaluator_, {kind, true, 0}, [&](const auto& pass) {
        PassLayout layout = fitTable(pass.table(), firstInterval_, tableShare * gpu.sharedBytes());
        if (layout.copies == 0)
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
    const double sites =
        room < fewestSites ? 2 * fewestSites : std::clamp(searchRoom, fewestSites, room);
    return {.sites = static_cast<int>(std::min<double>(sites, TileView::mostSites)) / bankClasses *
                     bankClasses,
            .workers = gpu_.processors(),
            .haloCost = 0.1,
            .rowCost = 0.5,
            .tileCost = 50};
  }

  bool buildLists(const TileView& tiles, const AtomView& atoms) override {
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
              [&](const auto& pass) { launch(pass, request, range, tiles, atoms); });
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
    const bool onChip = stageBytes + tableBytes_ <= gpu_.sharedBytes();
    PassLayout layout;
    if (onChip) {
      layout = fitTable(pass.table(), firstInterval_,
                        (gpu_.sharedBytes() - stageBytes) / bankRowBytes * bankRowBytes);
    } else {
      layout = {.stageSites = sites, .spill = spill_.reserve(blocks * stageBytes)};
    }
    layout.closestSquared = zone_.closest * zone_.closest;
    layout.largestTag = zone_.largestTag;
    gpu_.launch(onChip ? sumTiles<Pass, true> : sumTiles<Pass, false>, blocks, passThreads<Pass>,
                onChip ? layout.tableBytes + stageBytes : 0, pass, tiles, range, atoms,
                lists_.view(), layout, tickets_.data(),
                PassStep{DensityReceipt::stampOf(request.step), request.batch, request.judges});
  }

  Device& memory_;
  Gpu& gpu_;
  std::deque<Buffer<std::byte>> tables_;
  Evaluator evaluator_;
  std::size_t siteBytes_;
  SafeZone zone_;
  int firstInterval_ = 0;       // just short of that zone
  std::size_t tableBytes_ = 0;  // of shared memory, kept free of tiles
  NeighborLists lists_;
  Buffer<unsigned> tickets_;
  Buffer<std::byte> spill_;
};

}  // namespace

std::unique_ptr<PairEngine> makeGpuEngine(Device& memory, Gpu& gpu, const Potential& potential,
                                          Precision precision) {
  return std::make_unique<GpuEngine>(memory, gpu, potential, precision);
}

}  // namespace comd::cuda
