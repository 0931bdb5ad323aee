// CoMD on a machine with bad nodes:
//
//   FLEET_FAULTS="3=flip@2 5=slow" comd_fleet [CoMD's flags]
//
// gives rank 3 a flipped bit in its second repeat, and slows rank 5 in all. "@2-" means from
// the second on. The faults:
//
//   flip    one bit of one velocity at step 25, which no check inside the run can see
//   nan     a force that is not a number
//   throw   a device error
//   slow    a pause in every step
//   sink    a pause that grows with every repeat
//   hang    a step that never ends
//   freeze  the whole process stops
//   no-gpu, busy-gpu   its node has no card, or one that cannot be opened
//   small-gpu          its card refuses the first job, which is the one that it runs by itself
//
// links.cpp has the faults of the network.
//
// FLEET_GPUS=N gives every node N cards that compute on the CPU, for use with driver/. The host of
// rank r is called node(r / 2), or FLEET_RANKS_PER_HOST gives another divisor.
#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <sstream>
#include <thread>

#include "cli/process.hpp"
#include "cli/program.hpp"
#include "faults.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr std::int64_t faultyStep = 25;
int rank = 0;
int repeat = 0;  // from 1

}  // namespace

bool has(const std::string& fault) {
  const char* all = std::getenv("FLEET_FAULTS");
  const std::string mine = fmt::format("{}={}", rank, fault);
  std::istringstream entries(all != nullptr ? all : "");
  for (std::string entry; entries >> entry;) {
    if (entry == mine) return true;
    if (!entry.starts_with(mine + "@")) continue;
    const int first = std::stoi(entry.substr(mine.size() + 1));
    if (entry.ends_with("-") ? repeat >= first : repeat == first) return true;
  }
  return false;
}

namespace {

class BadNode final : public PairEngine {
 public:
  BadNode(std::unique_ptr<PairEngine> engine, Device& device)
      : engine_(std::move(engine)), device_(device) {}

  TileBudget tileBudget(const TileDemand& demand) const override {
    return engine_->tileBudget(demand);
  }
  bool buildLists(const TileView& tiles, const AtomView& atoms) override {
    return engine_->buildLists(tiles, atoms);
  }
  std::array<int, 2> endListLengths(const TileView& tiles, int tile) override {
    return engine_->endListLengths(tiles, tile);
  }
  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const AtomView& atoms) override {
    engine_->run(request, range, tiles, atoms);
    if (request.kind != PassKind::force || range.end < tiles.count) return;
    if (has("slow")) std::this_thread::sleep_for(std::chrono::milliseconds(40));
    if (request.step != faultyStep || std::exchange(done_, true)) return;
    if (has("sink")) std::this_thread::sleep_for(std::chrono::milliseconds(20) * repeat * repeat);
    if (has("flip"))
      change(atoms.velocity.x, [](double v) { return bitCast<double>(bitsOf(v) ^ 1ULL << 30); });
    if (has("nan")) change(atoms.force.x, [](double) { return std::nan(""); });
    if (has("throw")) throw std::runtime_error("the device fell off the bus");
    if (has("freeze")) std::raise(SIGSTOP);
    while (has("hang")) pause();
  }

 private:
  void change(double* place, double (*how)(double)) {
    double value = 0;
    device_.copy(&value, place, sizeof value);
    value = how(value);
    device_.copy(place, &value, sizeof value);
  }

  std::unique_ptr<PairEngine> engine_;
  Device& device_;
  bool done_ = false;
};

}  // namespace

// The linker sends the library's calls to the first of each pair.
GpuCount countMockGpus() asm("__wrap__ZN4comd9countGpusEv");
GpuCount countRealGpus() asm("__real__ZN4comd9countGpusEv");
std::unique_ptr<AnyBackend> openMockGpu(const GpuSettings&) asm(
    "__wrap__ZN4comd15openCudaBackendERKNS_11GpuSettingsE");
std::unique_ptr<AnyBackend> openRealGpu(const GpuSettings&) asm(
    "__real__ZN4comd15openCudaBackendERKNS_11GpuSettingsE");

GpuCount countMockGpus() {
  if (has("no-gpu")) return {0, "no GPU was found"};
  const char* count = std::getenv("FLEET_GPUS");
  return count != nullptr ? GpuCount{std::atoi(count), ""} : countRealGpus();
}

std::unique_ptr<AnyBackend> openMockGpu(const GpuSettings& settings) {
  static bool wasOpened = false;
  if (has("small-gpu") && !std::exchange(wasOpened, true))
    throw InputError("the card is too small");
  if (has("busy-gpu")) throw InputError("the card is busy");
  return std::getenv("FLEET_GPUS") != nullptr ? openOpenmpBackend("auto") : openRealGpu(settings);
}

int mockHostName(char* name, std::size_t length) asm("__wrap_gethostname");
int mockHostName(char* name, std::size_t length) {
  const char* ranks = std::getenv("FLEET_RANKS_PER_HOST");
  std::snprintf(name, length, "node%d", rank / (ranks != nullptr ? std::atoi(ranks) : 2));
  return 0;
}

}  // namespace comd

int main(int argc, char** argv) {
  using namespace comd;
  prepareProcess();
  const MpiRuntime mpi;
  rank = Communicator::world().rank();
  return runProgram({argv, argv + argc},
                    {.wrapEngine = [](std::unique_ptr<PairEngine> engine, const System&,
                                      Device& device) -> std::unique_ptr<PairEngine> {
                      repeat += 1;
                      return std::make_unique<BadNode>(std::move(engine), device);
                    }});
}
