// Shares out a multiprocessor's shared memory between tables and tiles, and launches the passes.
// It is compiled once for each precision, with COMD_REAL as the type of its pair terms.
#include "half/engine.cuh"

#include "half/pass_kernels.cuh"
#include "list_search.cuh"

namespace comd::cuda::half {
namespace {

/// Shared memory and the L1 cache are one, and the cache limits how many loads can be under way. So
/// some potentials leave it more than they must: on Hopper, 60 KiB in place of 28.
constexpr double modestShare = 0.858;
/// Shares of shared memory that a table gets before the scratchpad: for its copies; for a table
/// that fits only once; for a part of one; and in a pass that runs only now and then.
constexpr double copiesShare = 0.38;
constexpr double oneCopyShare = 0.56;
template <class TableType>
double partShare(const TableType& table) {
  return byKnots<TableType> ? (table.densities > 1 ? 0.45 : 0.3) : 0.5;
}
constexpr double rareShare = 0.04;
/// Beyond the cutoff, in Å, where the far shell of a list begins.
constexpr double nearMargin = 0.04;
/// With less room than for a 3 × 3 × 3 tile, the halo would be nearly all the work.
constexpr int fewestLoadedCells = 200;
/// The volume within the list radius, in cells. That radius is at most two cells.
constexpr double cellsAround = 33.5;

class Engine final : public PairEngine {
 public:
  Engine(Device& memory, Gpu& gpu, GpuPotential& potential)
      : memory_(memory),
        gpu_(gpu),
        potential_(potential),
        lists_(memory, gpu),
        tickets_(memory),
        rowsWalked_(memory),
        progress_(memory) {
    tickets_.zeroed(1);
    rowsWalked_.zeroed(1);
    progress_.zeroed(gpu.processors());
    visitPass<COMD_REAL>(potential.evaluator(), {PassKind::force, false, 0},
                         [&](const auto& pass) { tuneFor(pass.table()); });
    const auto makeRoomFor = [&](PassKind kind, double& slots) {
      for (const bool measure : {false, true}) {
        visitPass<COMD_REAL>(potential.evaluator(), {kind, measure, 0},
                             [&](const auto& pass) { slots = std::min(slots, slotsFor(pass)); });
      }
    };
    for (const DeclaredPass& pass : passesOf(potential.evaluator())) makeRoomFor(pass.kind, slots_);
    makeRoomFor(PassKind::stress, stressSlots_);
  }

  /// A budget of no sites says that half lists would not do well.
  TileBudget tileBudget(const TileDemand& demand) const override {
    const double room =
        std::min({slots_, demand.stress ? stressSlots_ : slots_, searchableSites(gpu_)});
    if (room < fewestLoadedCells * std::max(1.0, demand.atomsPerCell) ||
        std::max<double>(cellsAround * demand.atomsPerCell, lists_.mostPairs()) > mostTerms)
      return {};
    return {.sites = static_cast<int>(room) / warpLanes * warpLanes,
            .workers = gpu_.processors(),
            .haloCost = 0.1,
            .rowCost = 0.5,
            .tileCost = 100,
            .halfHalo = true};
  }

  bool buildLists(const TileView& tiles, const AtomView& atoms) override {
    return lists_.build(tiles, atoms,
                        hasFarShell_ ? potential_.cutoff() + nearMargin : tiles.searchRadius);
  }

  std::array<int, 2> endListLengths(const TileView& /*tiles*/, int tile) override {
    ListedTile listed{};
    memory_.download(&listed, lists_.view().tiles + tile, sizeof listed);
    return {listed.endLengths[0], listed.endLengths[1]};
  }

  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const AtomView& atoms) override {
    visitPass<COMD_REAL>(potential_.evaluator(), request,
                         [&](const auto& pass) { launch(pass, request, range, tiles, atoms); });
  }

 private:
  /// By the table of the force pass. docs/performance.md has the measurements.
  template <class TableType>
  void tuneFor(const TableType& table) {
    const bool alloy = table.densities > 1;
    // It lengthens the search, and so pays only where a pair costs the most.
    hasFarShell_ = alloy || byKnots<TableType>;
    // The cache serves cheap pairs, which wait for their tiles, and tables that it holds much of.
    const auto fit = [&](double share) {
      return potential_.fit(table, share * gpu_.sharedBytes());
    };
    const bool cheap = TableType::span == 0 || fit(copiesShare).copies >= bankClasses;
    const bool cached = !fit(oneCopyShare).isWhole() && !(alloy && byKnots<TableType>);
    usualShare_ = cheap || cached ? modestShare : 1;
  }

  /// The largest scratchpad that leaves a pass the room that it wants for its table.
  template <class Pass>
  double slotsFor(const Pass& pass) const {
    const double shared = gpu_.sharedBytes();
    const auto fit = [&](double share) { return potential_.fit(pass.table(), share * shared); };
    const auto beside = [&](const TableLayout& table, double share) {
      return std::min<double>((share * shared - table.bytes) / slotBytes<Pass>, mostSlots<Pass>);
    };
    if (!Pass::everyStep) return beside(fit(rareShare), 1);
    if (fit(copiesShare).isWhole()) return beside(fit(copiesShare), usualShare_);
    if (fit(oneCopyShare).isWhole()) return beside(fit(oneCopyShare), 1);
    return beside(fit(partShare(pass.table())), usualShare_);
  }

  /// The table in what a tile leaves of the usual share, or of all shared memory if it needs that.
  template <class Pass>
  TableLayout tableBeside(const Pass& pass, double tileBytes) const {
    const double shared = gpu_.sharedBytes();
    const TableLayout largest = potential_.fit(pass.table(), shared - tileBytes);
    if (!Pass::everyStep) return largest;
    const TableLayout usual = potential_.fit(pass.table(), usualShare_ * shared - tileBytes);
    return largest.isWhole() && !usual.isWhole() ? largest : usual;
  }

  /// A column keeps its place until the atoms outgrow it, as recorded steps need.
  template <class Pass>
  RankSums rankSums(std::size_t atoms) {
    RankSums sums{.atoms = static_cast<std::uint32_t>(atoms)};
    for (int sum = 0; sum < Pass::sumCount; ++sum) {
      if (sum == std::ssize(sumColumns_)) sumColumns_.emplace_back(memory_);
      sums.columns[sum] = sumColumns_[sum].reserveZeroed(atoms * RankSums::bytesOf<Pass>(sum));
    }
    return sums;
  }

  template <class Pass>
  void launch(const Pass& pass, const PassRequest& request, TileRange range, const TileView& tiles,
              const AtomView& atoms) {
    const int slots = scratchpadSlots(tiles.mostLoaded);
    const std::size_t tileBytes = std::size_t(slots) * slotBytes<Pass>;
    PassLayout layout{.zone = potential_.zone(),
                      .slots = slots,
                      .hasTileSums = tileBytes + GpuPotential::leastBytes <= gpu_.sharedBytes() &&
                                     lists_.mostPairs() <= mostTerms,
                      .sums = rankSums<Pass>(tiles.ownedAtoms),
                      .progress = progress_.data(),
                      .rowsWalked = rowsWalked_.data(),
                      .climbs = tiles.interiorCount == 0};
    if (layout.hasTileSums) layout.table = tableBeside(pass, tileBytes);
    const unsigned blocks = std::min(range.end - range.first, gpu_.processors());
    const auto sum = [&]<Complete complete>() {
      gpu_.launch(
          sumTiles<Pass, complete>, blocks, passThreads<Pass, complete>,
          layout.hasTileSums ? tileBytes + layout.table.bytes : slots * Scratchpad<Pass>::slotBytes,
          pass, range, atoms, lists_.view(), layout, tickets_.data(), PassStep(request));
    };
    // Only the costliest pass is worth a third kernel.
    constexpr bool costliest = Pass::everyStep && Pass::readsSeparations && byKnots<TableOf<Pass>>;
    constexpr Complete withWholeDensities = costliest ? Complete::densities : Complete::none;
    if (!layout.hasTileSums || layout.table.isWhole()) {
      sum.template operator()<Complete::all>();
    } else if constexpr (TableOf<Pass>::span > 0) {
      if (layout.table.complete == Complete::densities) {
        sum.template operator()<withWholeDensities>();
      } else {
        sum.template operator()<Complete::none>();
      }
    }
    if (range.end < tiles.count) return;
    constexpr unsigned blocksEach = 2048 / finishThreads;
    gpu_.launch(finishAtoms<Pass>, blocksEach * blocks, finishThreads, 0, pass, atoms, layout.sums,
                progress_.data(), blocks, layout.rowsWalked, lists_.view().rowsInAll,
                PassStep(request));
  }

  Device& memory_;
  Gpu& gpu_;
  GpuPotential& potential_;
  double slots_ = TileView::mostSites, stressSlots_ = TileView::mostSites;  // in shared memory
  double usualShare_ = 1;  // of that, for a pass that runs at every step
  bool hasFarShell_ = false;
  NeighborLists lists_;
  Buffer<unsigned> tickets_, rowsWalked_;
  Buffer<Progress> progress_;
  std::vector<Buffer<std::byte>> sumColumns_;
};

}  // namespace

template <>
std::unique_ptr<PairEngine> makeEngine<COMD_REAL>(Device& memory, Gpu& gpu,
                                                  GpuPotential& potential) {
  return std::make_unique<Engine>(memory, gpu, potential);
}

}  // namespace comd::cuda::half
