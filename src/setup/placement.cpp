#include "setup/placement.hpp"

#include <cmath>

#include "support/errors.hpp"

namespace comd {
namespace {

class Placer {
 public:
  Placer(const Config& config, const System& system, const Communicator& world)
      : config_(config), system_(system), world_(world), node_(world.node()) {}

  Placement onCpus(const std::string& reason) const {
    Placement placement = start(world_, reason);
    placement.threads = shareOutCores(node_);
    world_.collectively([&] {
      placement.backend = openOpenmpBackend(config_.simd);
      planMemory(placement);
      requireHostMemory(placement.memory.backendBytes + placement.memory.hostBytes, node_.size());
      requireWithinLimits(system_, placement.memory);
    });
    return placement;
  }

  Placement onGpus(const std::string& reason) const {
    const GpuCount gpus = countGpus();
    const std::string whyNone = world_.firstNonEmpty(gpus.whyNone);
    if (!whyNone.empty()) throw InputError("{}", whyNone);

    // Ranks that share a card only take turns, so unless a grid demands them all, one works.
    const int device = node_.rank() % gpus.count;
    const Communicator card = node_.split(node_.size() > 1 ? gpuIdentity(device) : 0);
    const bool works = config_.grid || card.isRoot();
    Placement placement = start(world_.split(works ? 0 : 1), reason);
    const Communicator nodeWorkers = placement.workers.node();
    placement.sleepers = world_.size() - placement.workers.size();
    if (works) placement.threads = shareOutCores(nodeWorkers);
    world_.collectively([&] {
      if (!works) return;
      placement.backend = openCudaBackend({device, config_.gpuSharedKib});
      planMemory(placement);
      requireGpuMemory(placement, config_.grid ? card.size() : 1);
      requireHostMemory(placement.memory.hostBytes, nodeWorkers.size());
      requireWithinLimits(system_, placement.memory);
    });
    return placement;
  }

 private:
  Placement start(const Communicator& workers, const std::string& reason) const {
    const Int3 grid =
        config_.grid.value_or(chooseGrid(workers.size(), system_.filledSize, system_.reach()));
    return {.reason = reason, .workers = workers, .grid = grid};
  }

  void planMemory(Placement& placement) const {
    placement.memory =
        MemoryPlan(config_, system_, placement.grid, placement.backend->bytesPerNeighbor());
    placement.availableBytes = static_cast<double>(placement.backend->availableBytes());
  }

  void requireHostMemory(double bytesPerRank, int ranks) const {
    const auto available = static_cast<double>(availableHostMemory());
    if (config_.planOnly || bytesPerRank * ranks <= available) return;
    throw InputError("{:.0f} atoms need about {} of memory on {}, which has {} free",
                     system_.atomCount, bytesInWords(bytesPerRank * ranks), hostName(),
                     bytesInWords(available));
  }

  void requireGpuMemory(const Placement& placement, int ranks) const {
    const double needed = placement.memory.backendBytes * ranks;
    if (config_.planOnly || needed <= placement.availableBytes) return;
    // More cards also mean more ghosts.
    std::string advice = "no number of them would hold it";
    double cards = std::floor(placement.memory.backendBytes * placement.workers.size() /
                              placement.availableBytes);
    for (cards = std::max(cards, 1.0); cards <= mostCards; cards = std::ceil(cards * 1.001)) {
      const Int3 grid = chooseGrid(static_cast<int>(cards), system_.filledSize, system_.reach());
      const MemoryPlan plan(config_, system_, grid, placement.backend->bytesPerNeighbor());
      if (plan.backendBytes > placement.availableBytes) continue;
      advice = fmt::format("{:.0f} such GPUs would hold it", cards);
      break;
    }
    throw InputError("{:.0f} atoms need about {} on the {}, which has {} free; {}",
                     system_.atomCount, bytesInWords(needed), placement.backend->hardware(),
                     bytesInWords(placement.availableBytes), advice);
  }

  static constexpr double mostCards = 1e6;

  const Config& config_;
  const System& system_;
  Communicator world_, node_;
};

}  // namespace

Placement place(const Config& config, const System& system, const Communicator& world) {
  if (config.grid && !config.planOnly && product<double>(*config.grid) != world.size()) {
    const Int3& grid = *config.grid;
    throw InputError(
        "-i {} -j {} -k {} is a grid of {} ranks, but {} started: match them, or leave the grid "
        "out",
        grid.x, grid.y, grid.z, product<std::int64_t>(grid), world.size());
  }
  if (config.halo == "mpi" && !MpiRuntime::readsGpuMemory()) {
    throw InputError("--gpu-aware-mpi: this MPI library does not say that it can use GPU memory");
  }
  const Placer placer(config, system, world);
  if (config.backend == "openmp") return placer.onCpus("as asked");
  std::string whyNoGpu;
  try {
    return placer.onGpus(config.backend == "cuda" ? "as asked" : "auto: a GPU is usable");
  } catch (const InputError& error) {
    if (config.backend == "cuda")
      throw InputError("cannot run on the CUDA back end: {}", error.what());
    whyNoGpu = error.what();
  }
  try {
    return placer.onCpus("auto: " + whyNoGpu);
  } catch (const InputError& error) {
    if (countGpus().count == 0 || whyNoGpu == error.what()) throw;
    throw InputError("{} (and not on a GPU: {})", error.what(), whyNoGpu);
  }
}

}  // namespace comd
