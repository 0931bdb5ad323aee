// Chooses between half and full lists, anew at each rebuild. Both give the same bits.
#include "pair_engine.cuh"

#include "full/engine.cuh"
#include "half/engine.cuh"

namespace comd::cuda {
namespace {

/// Half lists take more kernels and longer rebuilds, so they pay only from so many atoms on. They
/// do so the sooner, the more a pair costs. docs/performance.md has the measurements.
std::size_t fewestForHalfLists(const Gpu& gpu, GpuPotential& potential) {
  constexpr std::size_t leastSharedBytes = 80 << 10;  // with less, the tiles are too small
  if (gpu.sharedBytes() < leastSharedBytes) return SIZE_MAX;
  std::size_t fewest = 0;
  visitPass(potential.evaluator(), {PassKind::force, false, 0}, [&]<class Pass>(const Pass& pass) {
    const bool lanesMeetInBanks = potential.fit(pass.table(), gpu.sharedBytes() / 2).copies < 8;
    if (TableOf<Pass>::span == 0) {
      fewest = 1'200'000;
    } else {
      fewest = isDouble<typename Pass::Real> && lanesMeetInBanks ? 100'000 : 500'000;
    }
  });
  return fewest;
}

class GpuEngine final : public PairEngine {
 public:
  GpuEngine(Device& memory, Gpu& gpu, const Potential& potential, Precision precision,
            const std::string& lists)
      : memory_(memory),
        gpu_(gpu),
        potential_(memory, potential, precision),
        mixed_(precision == Precision::mixed),
        half_(makeHalf()),
        full_(makeFull()),
        fewestForHalf_(lists == "auto"   ? fewestForHalfLists(gpu, potential_)
                       : lists == "half" ? 0
                                         : SIZE_MAX) {}

  TileBudget tileBudget(const TileDemand& demand) const override {
    const TileBudget half = half_ ? half_->tileBudget(demand) : TileBudget{};
    return demand.atoms >= fewestForHalf_ && half.sites > 0 ? half : full_->tileBudget(demand);
  }

  bool buildLists(const TileView& tiles, const AtomView& atoms) override {
    // The memory that was planned holds only one kind. Half lists that were outgrown go for good.
    if (std::exchange(wereHalf_, tiles.halfHalo) != tiles.halfHalo) {
      full_ = makeFull();
      const bool outgrown = tiles.ownedAtoms >= fewestForHalf_;
      if (!tiles.halfHalo) half_ = outgrown ? nullptr : makeHalf();
    }
    return tiles.ownedAtoms == 0 || engineFor(tiles).buildLists(tiles, atoms);
  }
  std::array<int, 2> endListLengths(const TileView& tiles, int tile) override {
    return engineFor(tiles).endListLengths(tiles, tile);
  }
  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const AtomView& atoms) override {
    if (tiles.ownedAtoms > 0) engineFor(tiles).run(request, range, tiles, atoms);
  }

  /// That saves two launches a step, but costs each tile at the edge one more load in a chain.
  bool readsImages(std::size_t atoms) const override {
    return atoms < std::min<std::size_t>(300'000, fewestForHalf_);
  }
  RunAhead runAhead() const override { return RunAhead::replayed; }

 private:
  std::unique_ptr<PairEngine> makeHalf() {
    return (mixed_ ? half::makeEngine<float> : half::makeEngine<double>)(memory_, gpu_, potential_);
  }
  std::unique_ptr<PairEngine> makeFull() {
    return (mixed_ ? full::makeEngine<float> : full::makeEngine<double>)(memory_, gpu_, potential_);
  }
  PairEngine& engineFor(const TileView& tiles) const { return tiles.halfHalo ? *half_ : *full_; }

  Device& memory_;
  Gpu& gpu_;
  GpuPotential potential_;
  bool mixed_;
  std::unique_ptr<PairEngine> half_, full_;
  std::size_t fewestForHalf_;  // atoms
  bool wereHalf_ = false;      // the last lists
};

}  // namespace

std::unique_ptr<PairEngine> makeGpuEngine(Device& memory, Gpu& gpu, const Potential& potential,
                                          Precision precision, const std::string& lists) {
  return std::make_unique<GpuEngine>(memory, gpu, potential, precision, lists);
}

}  // namespace comd::cuda
