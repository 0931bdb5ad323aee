// Shares out a multiprocessor's shared memory between tables and tiles, and launches the passes.
#include "pair_engine.cuh"

#include <deque>

#include "pair_sums.cuh"

namespace comd::cuda {
namespace {

constexpr int bankRowBytes = 128;
/// Pairs closer than this share of the cutoff, or this distance, are too rare to need speed.
constexpr double rareShare = 0.35;
constexpr double rareDistance = 1.7;  // Å
/// With less room than for a 4 × 4 × 4 tile, the halo would be most of the work.
constexpr int fewestStagedCells = 512;

double knob(const char* name, double value) { return getenv(name) ? atof(getenv(name)) : value; }

/// The most copies of the table's common part that fit in `bytes`.
template <class TableType>
PassLayout fitTable(TableType table, int firstInterval, std::size_t bytes) {
  PassLayout layout;
  if (table.sections == 0) return layout;
  const std::size_t cellBytes = sizeof(TableCell<TableType>);
  table.intervals -= firstInterval;
  const std::size_t copyBytes = table.sections * table.cellsPerSection() * cellBytes;
  if (copyBytes > bytes) return layout;
  layout.copies = bankRowBytes / cellBytes;
  while (layout.copies * copyBytes > bytes) layout.copies /= 2;
  layout.intervals = table.intervals;
  layout.firstInterval = firstInterval;
  layout.tableBytes = static_cast<int>((layout.copies * copyBytes + bankRowBytes - 1) /
                                       bankRowBytes * bankRowBytes);
  return layout;
}

class GpuEngine final : public PairEngine {
 public:
  GpuEngine(Backend& memory, Gpu& gpu, const Potential& potential, Precision precision)
      : gpu_(gpu),
        evaluator_(potential.makeEvaluator(precision,
                                           [&](std::span<const std::byte> table) {
                                             return tables_.emplace_back(memory).upload(table);
                                           })),
        siteBytes_(precision == Precision::mixed ? sizeof(Site<float>) : sizeof(Site<double>)),

        lists_(memory, gpu, siteBytes_ / 16),
        tickets_(memory),
        spill_(memory) {
    tickets_.zeroed(1);
    const double rare = std::min(rareShare * potential.cutoff, rareDistance);
    std::visit(
        [&]<class Formula>(const Formula& formula) {
          firstInterval_ =
              formula.locate(static_cast<typename Formula::Real>(rare * rare)).interval;
        },
        evaluator_);
    // Tables get up to 48% of shared memory for more copies, and up to 60% for a first one.
    for (const PassKind kind : {PassKind::density, PassKind::force}) {
      visitPass(evaluator_, {kind, false, 0}, [&](const auto& pass) {
        PassLayout layout =
            fitTable(pass.table(), firstInterval_, knob("TSHARE", 0.48) * gpu.sharedBytes());
        if (layout.copies == 0)
          layout = fitTable(pass.table(), firstInterval_, 0.6 * gpu.sharedBytes());
        tableBytes_ = std::max<std::size_t>(tableBytes_, layout.tableBytes);
      });
    }
  }

  TileBudget tileBudget(double atomsPerCell) const override {
    const double fewestSites = fewestStagedCells * std::max(1.0, atomsPerCell);
    const double room = static_cast<double>(gpu_.sharedBytes() - tableBytes_) / siteBytes_;
    int teams = knob("TEAMS", 2);
    while (teams > 1 && room / teams < knob("FEW", 1.5) * fewestSites) teams /= 2;
    // The list search holds a tile too, beside its lists.
    double sites =
        std::min(room / teams, knob("SSHARE", 0.25) * gpu_.sharedBytes() / sizeof(float4));
    if (sites < fewestSites)
      sites = std::min<double>(room >= fewestSites ? room : 2 * fewestSites, TileView::mostSites);
    return {.sites = static_cast<int>(sites) / bankClasses * bankClasses,
            .workers = teams * gpu_.processors(),
            .haloCost = knob("HALOCOST", 0.06),
            .rowCost = 0.5,
            .tileCost = 50};
  }

  bool buildLists(const TileView& tiles, const AtomView& atoms) override {
    if (getenv("SHOW"))
      fprintf(stderr, "tiles %d staged %d cells %d table %zu cap %d\n", tiles.count,
              tiles.mostStaged, tiles.mostCells, tableBytes_, lists_.view().capacity);
    return lists_.build(tiles, atoms);
  }

  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const AtomView& atoms) override {
    if (tiles.ownedAtoms == 0) return;
    visitPass(evaluator_, request, [&](const auto& pass) { launch(pass, range, tiles, atoms); });
  }

 private:
  template <class Pass>
  void launch(const Pass& pass, TileRange range, const TileView& tiles, const AtomView& atoms) {
    const int sites = (tiles.mostStaged + bankClasses - 1) / bankClasses * bankClasses;
    const std::size_t stageBytes = sites * siteBytes_;
    const int count = range.end - range.first;
    const int blocks = std::min(count, gpu_.processors());
    const std::size_t stages = (gpu_.sharedBytes() - tableBytes_) / stageBytes;
    static const int most = knob("TEAMS", 2);
    int teams = most;
    while (teams > 1 &&
           ((stages > 0 && stages < std::size_t(teams)) || count <= blocks * (teams / 2)))
      teams /= 2;
    const dim3 threads(passThreads / teams, teams);

    if (stages > 0) {
      const std::size_t room =
          (gpu_.sharedBytes() - teams * stageBytes) / bankRowBytes * bankRowBytes;
      PassLayout layout = fitTable(pass.table(), firstInterval_, room);
      layout.stageSites = sites;
      gpu_.launch(sumTiles<Pass, true>, blocks, threads, layout.tableBytes + teams * stageBytes,
                  pass, tiles, range, atoms, lists_.view(), layout, tickets_.data());
    } else {
      const PassLayout layout{.stageSites = sites,
                              .spill = spill_.reserve(blocks * teams * stageBytes)};
      gpu_.launch(sumTiles<Pass, false>, blocks, threads, 0, pass, tiles, range, atoms,
                  lists_.view(), layout, tickets_.data());
    }
  }

  Gpu& gpu_;
  std::deque<Buffer<std::byte>> tables_;
  Evaluator evaluator_;
  std::size_t siteBytes_;
  int firstInterval_ = 0;       // that is not rare
  std::size_t tableBytes_ = 0;  // of shared memory, kept free of tiles
  NeighborLists lists_;
  Buffer<unsigned> tickets_;
  Buffer<std::byte> spill_;
};

}  // namespace

std::unique_ptr<PairEngine> makePairEngine(Backend& memory, Gpu& gpu, const Potential& potential,
                                           Precision precision) {
  return std::make_unique<GpuEngine>(memory, gpu, potential, precision);
}

}  // namespace comd::cuda
