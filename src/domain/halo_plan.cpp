#include "domain/halo_plan.hpp"

#include <algorithm>

#include "parallel/messages.hpp"

namespace comd {

std::vector<HaloLink> planHaloLinks(const Decomposition& domains, int rank, const CellGrid& grid,
                                    double reach) {
  std::vector<HaloLink> links;
  for (const auto& [peer, shift] : domains.overlapping(grid.region.grown(reach))) {
    if (peer == rank && shift == Vec3{}) continue;
    const Region wanted = domains.region(peer).shifted(shift).grown(reach);
    links.push_back({peer, wanted, Vec3{} - shift, grid.covering(wanted), 0});
  }
  std::stable_partition(links.begin(), links.end(),
                        [&](const HaloLink& link) { return link.peer != rank; });
  for (std::size_t k = 1; k < links.size(); ++k) {
    links[k].firstCell = links[k - 1].firstCell + links[k - 1].cells.count();
  }
  return links;
}

HaloTraffic::HaloTraffic(const std::vector<HaloLink>& links,
                         const std::vector<std::uint32_t>& linkStarts, int rank, bool selfAsPeer) {
  for (std::size_t k = 0; k < links.size() && (selfAsPeer || links[k].peer != rank); ++k) {
    if (peers.empty() || peers.back().rank != links[k].peer) peers.push_back({links[k].peer});
    peers.back().sent += linkStarts[k + 1] - linkStarts[k];
    sent = linkStarts[k + 1];
  }
  copied = linkStarts.back() - sent;
}

void HaloTraffic::tradeCounts(const Communicator& ranks) {
  std::vector<Message> sends, receives;
  for (std::size_t k = 0; k < peers.size(); ++k) {
    const std::size_t start = k * sizeof(HaloPeer);
    sends.push_back({peers[k].rank, start + offsetof(HaloPeer, sent), sizeof(std::uint64_t)});
    receives.push_back(
        {peers[k].rank, start + offsetof(HaloPeer, received), sizeof(std::uint64_t)});
  }
  MessageSet counts(ranks, 0, peers.data(), sends, peers.data(), receives);
  counts.startAll();
  counts.finish([](std::size_t /*receive*/) {});
  for (const HaloPeer& peer : peers) received += peer.received;
}

}  // namespace comd
