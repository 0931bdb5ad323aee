// Who needs which of this rank's atoms as ghosts. One rule covers ordinary neighbours, a rank that
// neighbours itself, thin regions and boxes smaller than the cutoff: an atom goes to every periodic
// image of a region that it lies within reach of.
#pragma once

#include <vector>

#include "backend/cell_grid.hpp"
#include "backend/halo_transport.hpp"
#include "domain/decomposition.hpp"
#include "parallel/communicator.hpp"

namespace comd {

/// The atoms in `region` go to `peer`, moved by `shift`.
struct HaloLink {
  int peer;
  Region region;
  Vec3 shift;
  CellBlock cells;          // that the region overlaps
  std::uint64_t firstCell;  // in a count that runs through all the links
  Int3 image;               // the edges in that shift, by which it follows the box
  int lane = 0;             // the place of its peer among the peers
};

/// In order of peer, except that this rank's own links come last.
std::vector<HaloLink> planHaloLinks(const Decomposition& domains, int rank, const CellGrid& grid,
                                    double reach);

/// What the kernels know of one peer.
struct HaloLane {
  std::uint32_t firstSent, firstReceived;  // among those of all peers
  HaloPeer room;
  HaloSlots slots;
};

/// Ghosts that come in messages precede those that a rank copies for itself; likewise the sent.
class HaloTraffic {
 public:
  /// With `selfAsPeer`, a rank's own periodic images travel as messages too.
  HaloTraffic(Communicator ranks, bool selfAsPeer)
      : ranks_(std::move(ranks)), selfAsPeer_(selfAsPeer) {}

  std::size_t sent = 0, received = 0, copied = 0;
  std::vector<HaloLane> lanes;

  bool hasPeers() const { return selfAsPeer_ || ranks_.size() > 1; }
  /// `linkStarts` has the place of each link's first atom in the list of all sent, and their
  /// number. All ranks call this together, and tell their peers how many will come. If
  /// `sharesReturn`, each slot has room for the traffic in the other direction too.
  void plan(const std::vector<HaloLink>& links, const std::vector<std::uint32_t>& linkStarts,
            HaloTransport* transport, bool sharesReturn);

 private:
  Communicator ranks_;
  bool selfAsPeer_;
};

/// The ranks that the links lead to, each once and in their order.
std::vector<int> peersOf(const std::vector<HaloLink>& links, int rank, bool selfAsPeer);

}  // namespace comd
