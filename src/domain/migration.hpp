// Atoms that have left a rank's region go to their new owner, however far away it is.
#pragma once

#include "backend/collector.hpp"
#include "domain/atom_store.hpp"
#include "domain/owners.hpp"

namespace comd {

template <Backend B>
class Migration {
 public:
  explicit Migration(B& backend) : backend_(backend), leavers_(backend), arrivals_(backend) {}

  /// Appends the arrivals to `store`, and returns the number of leavers, which the next sort drops.
  std::size_t migrate(AtomStore& store, const Communicator& ranks, const Decomposition& domains) {
    if (ranks.size() == 1) return 0;
    const AtomView atoms = store.view();
    const Box box = domains.box();
    const Region region = domains.region(ranks.rank());
    const auto hasLeft = [=] COMD_SHARED(std::size_t i) {
      return !region.contains(box.wrap(atoms.position[i]));
    };
    const std::vector<AtomState> leavers =
        leavers_.collect(backend_, store.owned(), hasLeft,
                         [=] COMD_SHARED(std::size_t i) { return wrapped(atoms.state(i), box); });
    std::vector<AtomState> arrivals;
    {
      const auto timer = backend_.timers.time(Timer::commHalo);
      arrivals = sendToOwners(ranks, domains, leavers);
    }
    appendAtoms(backend_, store, arrivals, arrivals_);
    return leavers.size();
  }

 private:
  B& backend_;
  Collector<AtomState> leavers_;
  Buffer<AtomState> arrivals_;
};

}  // namespace comd
