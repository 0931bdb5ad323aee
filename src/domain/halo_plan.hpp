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
};

/// In order of peer, except that this rank's own links come last.
std::vector<HaloLink> planHaloLinks(const Decomposition& domains, int rank, const CellGrid& grid,
                                    double reach);

/// Ghosts that come in messages precede those that a rank copies for itself; likewise the sent.
struct HaloTraffic {
  std::vector<HaloPeer> peers;
  std::size_t sent = 0, received = 0, copied = 0;

  HaloTraffic() = default;
  /// `linkStarts` has the place of each link's first atom in the list of all sent, and their
  /// number. With `selfAsPeer`, a rank's own periodic images travel as messages too.
  HaloTraffic(const std::vector<HaloLink>& links, const std::vector<std::uint32_t>& linkStarts,
              int rank, bool selfAsPeer);

  /// Tells each peer how many it will get, and hears the same from it.
  void tradeCounts(const Communicator& ranks);
};

}  // namespace comd
