// Faults in what rank 0 receives, on any transport:
//
//   stale-positions, stale-derivatives   the halo of the step is that of the step before
//   break-NAME                           that transport flips a bit in all that it carries
//   throw-NAME                           it meets an error as it sends
//   mute-NAME                            it never sends, and says nothing
#include "saboteur.hpp"

namespace comd {
namespace {

class SpoiltTransport final : public HaloTransport {
 public:
  SpoiltTransport(Sabotage sabotage, std::unique_ptr<HaloTransport> real, Device& device)
      : sabotage_(std::move(sabotage)), real_(std::move(real)), device_(device) {}

  std::vector<HaloSlots> plan(const std::vector<HaloPeer>& peers) override {
    peers_ = peers;
    return slots_ = real_->plan(peers);
  }
  int turn() const override { return real_->turn(); }
  void begin(int width) override {
    if (sabotage_.fault.starts_with("throw-")) throw std::runtime_error("the link is down");
    real_->begin(width);
  }
  void awaitTrial() override { real_->awaitTrial(); }
  void abandon() override { real_->abandon(); }
  RunAhead runAhead() const override { return std::min(real_->runAhead(), RunAhead::oneStep); }
  Piggyback attachPiggyback() override { return real_->attachPiggyback(); }

  void finish(int width) override {
    if (sabotage_.fault.starts_with("mute-")) return;
    auto* slot = const_cast<double*>(slots_[0].incoming[turn() % 2]);
    real_->finish(width);
    std::vector<double> numbers(width * peers_[0].received);
    const std::size_t bytes = numbers.size() * sizeof(double);
    device_.copy(numbers.data(), slot, bytes);
    if (sabotage_.fault.starts_with("break-")) {
      numbers.back() = bitCast<double>(bitsOf(numbers.back()) ^ 4);
      return device_.copy(slot, numbers.data(), bytes);
    }
    if (width != (sabotage_.fault == "stale-positions" ? widest : 1)) return;
    if (stepOfMessages() == sabotage_.step && last_.size() == numbers.size()) {
      device_.copy(slot, last_.data(), bytes);
      announce(sabotage_, sabotage_.step);
    }
    last_ = numbers;
  }

 private:
  Sabotage sabotage_;
  std::unique_ptr<HaloTransport> real_;
  Device& device_;
  std::vector<HaloPeer> peers_;
  std::vector<HaloSlots> slots_;
  std::vector<double> last_;
};

}  // namespace

std::unique_ptr<HaloTransport> spoilTransport(const Sabotage& sabotage,
                                              std::unique_ptr<HaloTransport> transport,
                                              const std::string& name, Device& device) {
  const bool chosen = sabotage.fault.starts_with("stale-") || sabotage.fault.ends_with("-" + name);
  if (!chosen || !Communicator::world().isRoot()) return transport;
  return std::make_unique<SpoiltTransport>(sabotage, std::move(transport), device);
}

}  // namespace comd
