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
        notes_(memory) {
    visitSitePass(evaluator_, {PassKind::force}, [&]<class Pass>(const Pass& /*pass*/) {
      slotBytes_ = SiteTile<Pass>::slotBytes;
    });
  }

  int mostSites() const override { return static_cast<int>(gpu_.sharedBytes()) / slotBytes_; }

  TileBudget tileBudget(const TileDemand& /*demand*/) const override {
    const char* share = getenv("SITE_SHARE");
    const int t = getenv("SITE_THREADS") ? atoi(getenv("SITE_THREADS")) : 5121;
    return {.sites = static_cast<int>(mostSites() * (share ? atof(share) : 0.7) / (t % 10)),
            .workers = gpu_.processors() * (t % 10),
            .haloCost = 0.03,
            .rowCost = 0.1,
            .tileCost = 20,
            .atOnce = getenv("SITE_ROUND") ? t / 10 : 0};
  }

  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const SiteListView& lists, const AtomView& atoms) override {
    visitSitePass(evaluator_, request, [&]<class Pass>(const Pass& pass) {
      using Real = typename Pass::Real;
      const auto go = [&]<int threads, int each>() {
      const int blocks = std::min(range.end - range.first, gpu_.processors() * each);
      const std::size_t allThreads = std::size_t(blocks) * threads;
      const int shortlistRows = Workspace<Real>::shortlistRows(lists.rows), noteRows = Pass::notesPerNeighbor * lists.rows;
      const Workspaces<Real> workspaces{shortlists_.reserve(allThreads * 2 * shortlistRows),
                                        reinterpret_cast<Real*>(notes_.reserve(allThreads * noteRows * sizeof(Real))), shortlistRows, noteRows};
      gpu_.launch(sumSites<Pass, threads, each>, blocks, threads, tiles.mostLoaded * slotBytes_, pass, tiles, range,
                  lists, atoms, request.sums, workspaces);
      };
      const int t = getenv("SITE_THREADS") ? atoi(getenv("SITE_THREADS")) : 0;
      using F = decltype(Pass::formula.formula);
      if constexpr (Pass::components == 3 && (Pass::isMeam || std::is_same_v<F, Adp<LammpsInterpolation>> || std::is_same_v<F, Adp<MixedInterpolation>>)) {
        if (t == 10241) return go.template operator()<1024, 1>();
        if (t == 5121) return go.template operator()<512, 1>();
        if (t == 6401) return go.template operator()<640, 1>();
        if (t == 7681) return go.template operator()<768, 1>();
      }
      go.template operator()<siteBlocks<Pass>.threads, siteBlocks<Pass>.perProcessor>();
    });
  }

 private:
  Gpu& gpu_;
  std::deque<Buffer<std::byte>> tables_;
  SiteEvaluator evaluator_;
  int slotBytes_ = 0;
  Buffer<Slots<double>> shortlists_;
  Buffer<std::byte> notes_;
};

}  // namespace

std::unique_ptr<PairEngine> CudaBackend::makeSiteEngine(const Potential& potential,
                                                        Precision precision) {
  return std::make_unique<SiteEngine<CudaBackend>>(
      *this, std::make_unique<GpuSiteKernels>(*this, gpu_, potential, precision));
}

}  // namespace comd::cuda
