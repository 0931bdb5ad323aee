// CUDA acts on the calling thread's current card, and a caller may come on any thread, or from work
// on another card. So every entry to the library holds one of these.
#pragma once

#include <optional>

#include "parallel/card.hpp"
#include "setup/placement.hpp"
#include "support/errors.hpp"

namespace comd {

class OnCard {
 public:
  /// While a card is chosen and opened.
  OnCard() : keeper_(std::in_place) {}

  /// For a destructor.
  OnCard(const Placement& placement, std::nothrow_t /*tag*/) {
    if (placement.location.uuid.empty()) return;
    keeper_.emplace();
    usable_ = placement.backend->makeCurrent();
  }

  explicit OnCard(const Placement& placement) : OnCard(placement, std::nothrow) {
    if (!usable_) throw InputError(std::string(forkedFromGpu));
    if (MpiRuntime::hasEnded())
      throw InputError("MPI has been finalised, and this simulation with it");
  }

 private:
  std::optional<ContextKeeper> keeper_;
  bool usable_ = true;
};

}  // namespace comd
