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
        evaluator_(potential.makeSiteEvaluator(precision, [&](std::span<const std::byte> table) {
          return tables_.emplace_back(memory).upload(table);
        })),
        shortlists_(memory),
        numbers_(memory) {
    visitSitePass(evaluator_, {PassKind::force}, [&]<class Pass>(const Pass& /*pass*/) {
      slotBytes_ = SiteTile<Pass>::slotBytes;
    });
  }

  int mostSites() const override { return static_cast<int>(gpu_.sharedBytes()) / slotBytes_; }

  TileBudget tileBudget(const TileDemand& /*demand*/) const override {
    const char* share = getenv("SITE_SHARE");
    return {.sites = static_cast<int>(mostSites() * (share ? atof(share) : 0.7)),
            .workers = gpu_.processors(),
            .haloCost = 0.03,
            .rowCost = 0.1,
            .tileCost = 50};
  }

  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const SiteListView& lists, const AtomView& atoms) override {
    visitSitePass(evaluator_, request, [&]<class Pass>(const Pass& pass) {
      using Real = typename Pass::Real;
      constexpr int threads = siteThreads<decltype(Pass::formula)>;
      const int blocks = std::min(range.end - range.first, gpu_.processors());
      const int rows = Workspace<Real>::rowsFor(lists.rows);
      const std::size_t items = std::size_t(blocks) * threads * rows;
      const Workspaces<Real> workspaces{shortlists_.reserve(2 * items),
                                        reinterpret_cast<Real*>(numbers_.reserve(items * sizeof(Real))), rows};
      gpu_.launch(sumSites<Pass, threads>, blocks, threads, tiles.mostLoaded * slotBytes_, pass, tiles, range,
                  lists, atoms, request.sums, workspaces);
    });
  }

 private:
  Gpu& gpu_;
  std::deque<Buffer<std::byte>> tables_;
  SiteEvaluator evaluator_;
  int slotBytes_ = 0;
  Buffer<Slots<double>> shortlists_;
  Buffer<std::byte> numbers_;
};

}  // namespace

std::unique_ptr<PairEngine> CudaBackend::makeSiteEngine(const Potential& potential,
                                                        Precision precision) {
  return std::make_unique<SiteEngine<CudaBackend>>(
      *this, std::make_unique<GpuSiteKernels>(*this, gpu_, potential, precision));
}

}  // namespace comd::cuda
