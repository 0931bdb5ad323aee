// Site energies on the GPU: the shared lists, and the launches of site_kernel.cuh.
#include <deque>

#include "backend.cuh"
#include "engine/site_lists.hpp"
#include "site_kernel.cuh"

namespace comd::cuda {
namespace {

class GpuSiteKernels final : public SiteKernels {
 public:
  GpuSiteKernels(Device& memory, Gpu& gpu, const Potential& potential, Precision precision)
      : gpu_(gpu),
        evaluator_(potential.makeSiteEvaluator(precision,
                                               [&](std::span<const std::byte> table) {
                                                 return tables_.emplace_back(memory).upload(table);
                                               })),
        shortlists_(memory),
        notes_(memory),
        tickets_(memory) {
    visitSitePass(evaluator_, {PassKind::force}, [&]<class Pass>(const Pass& /*pass*/) {
      slotBytes_ = SiteTile<Pass>::slotBytes;
      block_ = siteBlock<Pass>;
    });
  }

  int mostSites() const override { return static_cast<int>(gpu_.sharedBytes()) / slotBytes_; }

  TileBudget tileBudget(const TileDemand& demand) const override {
    constexpr double fewestCells = 7 * 7 * 7;  // of a tile that is not nearly all halo
    const double sites =
        std::max(block_.ofSharedMemory * mostSites(), fewestCells * demand.atomsPerCell);
    return {.sites = static_cast<int>(std::min<double>(sites, mostSites())),
            .workers = gpu_.processors(),
            .haloCost = 0.03,
            .rowCost = 0.1,
            .tileCost = 20,
            .atOnce = block_.threads};
  }

  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const SiteListView& lists, const AtomView& atoms) override {
    visitSitePass(evaluator_, request, [&]<class Pass>(const Pass& pass) {
      using Real = typename Pass::Real;
      constexpr int threads = siteBlock<Pass>.threads;
      const int blocks = std::min(range.end - range.first, gpu_.processors());
      const std::size_t allThreads = std::size_t(blocks) * threads;
      const int shortlistRows = Workspace<Real>::shortlistRows(lists.rows),
                noteRows = Pass::notesPerNeighbor * lists.rows;
      const Workspaces<Real> workspaces{
          shortlists_.reserve(allThreads * 2 * shortlistRows),
          reinterpret_cast<Real*>(notes_.reserve(allThreads * noteRows * sizeof(Real))),
          shortlistRows, noteRows};
      gpu_.launch(sumSites<Pass, threads>, blocks, threads, tiles.mostLoaded * slotBytes_, pass,
                  tiles, range, lists, atoms, request.sums, workspaces, tickets_.zeroed(1));
    });
  }

 private:
  Gpu& gpu_;
  std::deque<Buffer<std::byte>> tables_;
  SiteEvaluator evaluator_;
  int slotBytes_ = 0;
  SiteBlock block_{};
  Buffer<Slots<double>> shortlists_;
  Buffer<std::byte> notes_;
  Buffer<std::uint32_t> tickets_;
};

}  // namespace

std::unique_ptr<PairEngine> CudaBackend::makeSiteEngine(const Potential& potential,
                                                        Precision precision) {
  return std::make_unique<SiteEngine<CudaBackend>>(
      *this, std::make_unique<GpuSiteKernels>(*this, gpu_, potential, precision));
}

}  // namespace comd::cuda
