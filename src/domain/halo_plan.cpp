// Works out the links of halo_plan.hpp, which has the rule.
#include "domain/halo_plan.hpp"

#include <algorithm>

#include "parallel/messages.hpp"

namespace comd {
namespace {

/// A slot keeps its size while that fits. Sender and receiver both go by this, so they agree.
std::uint64_t roomFor(std::uint64_t count, std::uint64_t room) {
  constexpr std::uint64_t warp = 32;  // so that each number's part of a slot is aligned
  const std::uint64_t ample = (count + count / 32) / warp * warp + 2 * warp;
  return room > count && room <= ample + count / 16 + warp ? room : ample;
}

}  // namespace

std::vector<HaloLink> planHaloLinks(const Decomposition& domains, int rank, const CellGrid& grid,
                                    double reach) {
  std::vector<HaloLink> links;
  for (const auto& [peer, shift, count] : domains.overlapping(grid.region.grown(reach))) {
    if (peer == rank && shift == Vec3{}) continue;
    const Region wanted = domains.region(peer).shifted(shift).grown(reach);
    links.push_back({peer, wanted, Vec3{} - shift, grid.covering(wanted), 0, Int3{} - count});
  }
  std::stable_partition(links.begin(), links.end(),
                        [&](const HaloLink& link) { return link.peer != rank; });
  for (std::size_t k = 1; k < links.size(); ++k) {
    links[k].firstCell = links[k - 1].firstCell + links[k - 1].cells.count();
    links[k].lane = links[k - 1].lane + (links[k].peer != links[k - 1].peer ? 1 : 0);
  }
  return links;
}

std::vector<int> peersOf(const std::vector<HaloLink>& links, int rank, bool selfAsPeer) {
  std::vector<int> peers;
  for (const HaloLink& link : links) {
    if (link.lane == std::ssize(peers) && (selfAsPeer || link.peer != rank))
      peers.push_back(link.peer);
  }
  return peers;
}

void HaloTraffic::plan(const std::vector<HaloLink>& links,
                       const std::vector<std::uint32_t>& linkStarts, HaloTransport* transport,
                       bool sharesReturn) {
  sent = received = 0;
  if (hasPeers()) {
    const std::vector<int> ranks = peersOf(links, ranks_.rank(), selfAsPeer_);
    std::vector<std::uint64_t> outgoing(ranks.size());
    for (std::size_t k = 0; k < links.size() && links[k].lane < std::ssize(ranks); ++k)
      outgoing[links[k].lane] += linkStarts[k + 1] - linkStarts[k];
    const std::vector<std::uint64_t> incoming = trade(ranks_, ranks, outgoing);

    std::map<int, HaloPeer> rooms;
    for (const HaloLane& lane : lanes) rooms[lane.room.rank] = lane.room;
    lanes.resize(ranks.size());
    std::vector<HaloPeer> peers;
    for (std::size_t k = 0; k < ranks.size(); ++k) {
      const HaloPeer before = rooms[ranks[k]];
      const std::uint64_t least = sharesReturn ? std::max(outgoing[k], incoming[k]) : 0;
      peers.push_back({ranks[k], roomFor(std::max(outgoing[k], least), before.sent),
                       roomFor(std::max(incoming[k], least), before.received)});
    }
    const std::vector<HaloSlots> slots = transport->plan(peers);
    for (std::size_t k = 0; k < ranks.size(); ++k) {
      lanes[k] = {static_cast<std::uint32_t>(sent), static_cast<std::uint32_t>(received), peers[k],
                  slots[k]};
      sent += outgoing[k];
      received += incoming[k];
    }
  }
  copied = linkStarts.back() - sent;
}

}  // namespace comd
