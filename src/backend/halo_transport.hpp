// How ghosts' numbers get from one rank's memory to another's. domain/halo.hpp decides what is
// sent, and packs and unpacks it.
#pragma once

#include <cstdint>
#include <vector>

namespace comd {

/// A rank that this one trades ghosts with, and how many go each way.
struct HaloPeer {
  int rank;
  std::uint64_t sent = 0, received = 0;
};

class HaloTransport {
 public:
  /// The most numbers that travel for one atom: its position.
  static constexpr int widest = 3;

  /// In the back end's memory. Each holds the peers' atoms end to end, in the order of the plan.
  struct Buffers {
    double* outgoing = nullptr;
    double* incoming = nullptr;
  };

  virtual ~HaloTransport() = default;

  /// At each rebuild of the lists. The buffers last until the next.
  virtual Buffers plan(const std::vector<HaloPeer>& peers) = 0;
  /// After the packing has been asked for. `width` is the numbers for each atom, 1 or `widest`.
  virtual void begin(int width) = 0;
  /// Work that is asked for after this finds the incoming buffer full.
  virtual void finish(int width) = 0;
};

}  // namespace comd
