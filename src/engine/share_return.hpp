// With site energies, an atom hands its neighbours shares of force. Those that ghosts receive
// travel back to their owners. Any other potential has none, and then nothing here does anything.
#pragma once

#include "engine/neighbor_lists.hpp"
#include "physics/share_collector.hpp"

namespace comd {

struct CollectShares {
  ShareCollector collector;
  AtomView atoms;
  COMD_INLINE void operator()(std::size_t i) const { collector(atoms, i); }
};

template <Backend B>
class ShareReturn {
 public:
  ShareReturn(B& backend, const State& state, const RunSetup& setup, NeighborLists<B>& lists)
      : backend_(backend), timers_(backend.timers), state_(state), setup_(setup), lists_(lists) {}

  PassRequest withSums(PassRequest request) {
    if (!setup_.potential.hasSiteEnergies()) return request;
    const std::size_t atoms = state_.atoms.owned() + lists_.halo.ghosts();
    request.sums = {sums_.zeroed(componentsOf(request) * atoms + 1), atoms};
    return request;
  }

  ShareCollector gather(const PassRequest& request) {
    const auto timer = timers_.time(Timer::eamHalo);
    for (int first = 0; first < componentsOf(request); first += HaloTransport::widest)
      lists_.halo.sendBack(request.sums, first);
    return {request, setup_.settings.precision};
  }

  void collect(const PassRequest& request) {
    if (!setup_.potential.hasSiteEnergies()) return;
    const auto timer = timers_.resume(Timer::force);
    const ShareCollector collector = gather(request);
    if (lists_.exist())
      backend_.forEach(state_.atoms.owned(), CollectShares{collector, state_.atoms.view()});
  }

 private:
  static int componentsOf(const PassRequest& request) {
    return request.kind == PassKind::stress ? componentCount : 3;
  }

  B& backend_;
  Timers& timers_;
  const State& state_;
  const RunSetup& setup_;
  NeighborLists<B>& lists_;
  Buffer<std::uint64_t> sums_{backend_};
};

}  // namespace comd
