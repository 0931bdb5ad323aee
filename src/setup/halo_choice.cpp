#include "setup/halo_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backend/halo_trial.hpp"
#include "domain/halo_plan.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr std::uint64_t trialAtoms = 4096;

/// Different for every sender, receiver and round, and nowhere zero.
std::vector<std::uint64_t> pattern(int from, int to, int round, std::size_t words) {
  std::vector<std::uint64_t> numbers(words);
  const std::uint64_t key = extendHash(extendHash(from, to), round);
  for (std::size_t k = 0; k < words; ++k) numbers[k] = extendHash(key, k) | 1;
  return numbers;
}

class Trial {
 public:
  Trial(HaloTransport& transport, Device& device, const Communicator& ranks,
        const std::vector<int>& neighbors, bool& damaged)
      : transport_(transport), device_(device), ranks_(ranks), damaged_(damaged) {
    for (const int rank : neighbors) peers_.push_back({rank, trialAtoms, trialAtoms});
  }

  /// Both widths on every turn, and the piggyback if there is one.
  void run() {
    together([&] { slots_ = transport_.plan(peers_); });
    for (int round = 0; round < 2 * HaloTransport::period; ++round) {
      const int width = round < HaloTransport::period ? HaloTransport::widest : 1;
      together([&] { send(round, width); });
      together([&] { receive(round, width); });
    }
  }

 private:
  static constexpr std::size_t piggybackWords = Piggyback::bytes / sizeof(std::uint64_t);
  static constexpr int everyone = -1;

  void together(const std::function<void()>& work) { tryTogether(transport_, ranks_, work); }

  void send(int round, int width) {
    const int me = ranks_.rank();
    const int side = transport_.turn() % 2;
    for (std::size_t k = 0; k < peers_.size(); ++k)
      write(slots_[k].outgoing[side], pattern(me, peers_[k].rank, round, width * trialAtoms));
    piggyback_ = transport_.attachPiggyback();
    std::vector<std::byte*> outlets(piggyback_.outletCount);
    device_.copy(outlets.data(), piggyback_.outlets, outlets.size() * sizeof(std::byte*));
    for (std::byte* outlet : outlets) write(outlet, pattern(me, everyone, round, piggybackWords));

    transport_.begin(width);
  }

  void receive(int round, int width) {
    const int me = ranks_.rank();
    const int side = transport_.turn() % 2;
    transport_.finish(width);
    transport_.awaitTrial();

    for (std::size_t k = 0; k < peers_.size(); ++k) {
      const int from = peers_[k].rank;
      expect(slots_[k].incoming[side], from, pattern(from, me, round, width * trialAtoms));
    }
    std::vector<std::uint64_t> all(piggyback_.ranks * piggybackWords);
    device_.copy(all.data(), piggyback_.inbox, piggyback_.ranks * Piggyback::bytes);
    for (int from = 0; from < piggyback_.ranks; ++from) {
      const auto found = std::span(all).subspan(from * piggybackWords, piggybackWords);
      if (!std::ranges::equal(found, pattern(from, everyone, round, piggybackWords))) blame(from);
    }
  }

  void write(void* to, const std::vector<std::uint64_t>& numbers) {
    device_.copy(to, numbers.data(), numbers.size() * sizeof(std::uint64_t));
  }
  void expect(const void* at, int from, const std::vector<std::uint64_t>& numbers) {
    std::vector<std::uint64_t> found(numbers.size());
    device_.copy(found.data(), at, found.size() * sizeof(std::uint64_t));
    if (found != numbers) blame(from);
  }
  [[noreturn]] void blame(int from) const {
    damaged_ = true;
    throw InputError("the test pattern from rank {} reached rank {} on {} damaged", from,
                     ranks_.rank(), hostName());
  }

  HaloTransport& transport_;
  Device& device_;
  const Communicator& ranks_;
  bool& damaged_;
  std::vector<HaloPeer> peers_;
  std::vector<HaloSlots> slots_;
  Piggyback piggyback_;
};

std::vector<int> neighborsOf(const System& system, const Placement& placement) {
  const Decomposition domains(system.box, placement.grid);
  const int rank = placement.workers.rank();
  const CellGrid grid(domains.region(rank), system.reach(), 1);
  return peersOf(planHaloLinks(domains, rank, grid, system.reach()), rank,
                 system.settings.mpiSelfHalo);
}

}  // namespace

void chooseHaloTransport(const System& system, Placement& placement, const TransportWrapper& wrap) {
  const Communicator& ranks = placement.workers;
  Device& device = *placement.backend;
  const bool typed = system.settings.halo != "auto";
  const bool travels = ranks.size() > 1 || system.settings.mpiSelfHalo;
  if (!travels && !typed) return;

  const Communicator::TimeLimit limit(ranks, system.settings.haloTimeout);
  std::vector<std::string> failures;
  for (const std::string& name :
       typed ? std::vector{system.settings.halo} : device.haloTransports(ranks)) {
    std::unique_ptr<HaloTransport> transport;
    bool damaged = false;
    try {
      transport = device.makeHaloTransport(name, ranks);
      if (!travels) return;
      if (wrap) transport = wrap(std::move(transport), name, device);
      Trial(*transport, device, ranks, neighborsOf(system, placement), damaged).run();
    } catch (const InputError& error) {
      if (typed) throw InputError("--halo {}: {}", name, error.what());
      failures.push_back(fmt::format("not {}: {}", name, error.what()));
      if (ranks.max(damaged))
        placement.haloDamage = fmt::format("--halo {}: {}", name, error.what());
      continue;
    }
    failures.insert(failures.begin(),
                    typed ? "as asked" : "auto: the fastest that passed its test");
    placement.transport = std::move(transport);
    placement.halo = name;
    placement.haloReason = fmt::format("{}", fmt::join(failures, "; "));
    device.timers.clear(Timer::commHalo);
    return;
  }
  throw InputError("no halo transport works: {}", fmt::join(failures, "; "));
}

}  // namespace comd
