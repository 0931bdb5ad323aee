#include "domain/halo_plan.hpp"

#include <algorithm>

namespace comd {
namespace {

/// Long messages go in pieces, so that copying one from or to a GPU overlaps with sending the next.
constexpr std::size_t pieceBytes = std::size_t{1} << 20;

std::vector<Message> messagesFor(const std::vector<int>& peers,
                                 const std::vector<std::uint64_t>& atoms, int width) {
  std::vector<Message> messages;
  std::size_t offset = 0;
  for (std::size_t k = 0; k < peers.size(); ++k) {
    const std::size_t end = offset + atoms[k] * width * sizeof(double);
    for (; offset < end; offset += messages.back().bytes) {
      messages.push_back({peers[k], offset, std::min(pieceBytes, end - offset)});
    }
  }
  return messages;
}

std::vector<std::uint64_t> tradeCounts(const Communicator& ranks, const std::vector<int>& peers,
                                       const std::vector<std::uint64_t>& outgoing) {
  std::vector<std::uint64_t> incoming(peers.size());
  const std::vector<Message> one =
      messagesFor(peers, std::vector<std::uint64_t>(peers.size(), 1), 1);
  MessageSet counts(ranks, 0, outgoing.data(), one, incoming.data(), one);
  counts.startReceives();
  for (std::size_t k = 0; k < peers.size(); ++k) counts.startSend(k);
  counts.finish([](std::size_t /*receive*/) {});
  return incoming;
}

}  // namespace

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

HaloTraffic::HaloTraffic(Backend& backend, const Communicator& ranks, bool selfThroughMpi)
    : timers_(backend.timers),
      ranks_(ranks),
      selfThroughMpi_(selfThroughMpi),
      mailbox_(backend.makeMailbox()) {}

void HaloTraffic::plan(const std::vector<HaloLink>& links,
                       const std::vector<std::uint32_t>& linkStarts) {
  std::vector<int> peers;
  std::vector<std::uint64_t> outgoing;
  sent_ = received_ = 0;
  for (std::size_t k = 0; k < links.size(); ++k) {
    if (links[k].peer == ranks_.rank() && !selfThroughMpi_) break;
    if (peers.empty() || peers.back() != links[k].peer) {
      peers.push_back(links[k].peer);
      outgoing.push_back(0);
    }
    outgoing.back() += linkStarts[k + 1] - linkStarts[k];
    sent_ = linkStarts[k + 1];
  }
  copied_ = linkStarts.back() - sent_;
  rounds_ = {};
  if (peers.empty()) return;

  const auto timer = timers_.time(Timer::commHalo);
  const std::vector<std::uint64_t> incoming = tradeCounts(ranks_, peers, outgoing);
  for (const std::uint64_t count : incoming) received_ += count;
  mailbox_->reserve(3 * sent_, 3 * received_);
  for (const int width : {1, 3}) {
    auto& [sends, receives, messages] = round(width);
    sends = messagesFor(peers, outgoing, width);
    receives = messagesFor(peers, incoming, width);
    messages = std::make_unique<MessageSet>(ranks_, width, mailbox_->forMpi.outgoing, sends,
                                            mailbox_->forMpi.incoming, receives);
  }
}

void HaloTraffic::begin(int width) {
  Round& current = round(width);
  if (sent_ + received_ == 0) return;
  mailbox_->post(current.sends);
  if (!mailbox_->immediate) return;  // the host first queues the interior's work
  const auto timer = timers_.time(Timer::commHalo);
  send(current);
}

void HaloTraffic::finish(int width) {
  Round& current = round(width);
  if (sent_ + received_ == 0) return;
  const auto timer = timers_.time(Timer::commHalo);
  if (!mailbox_->immediate) send(current);
  current.messages->finish([&](std::size_t k) { mailbox_->deliver(current.receives[k]); });
  mailbox_->sealDeliveries();
}

void HaloTraffic::send(Round& round) {
  mailbox_->awaitPosted(0);
  round.messages->startReceives();
  for (std::size_t send = 0; send < round.sends.size(); ++send) {
    mailbox_->awaitPosted(send + 1);
    round.messages->startSend(send);
    round.messages->poll([&](std::size_t k) { mailbox_->deliver(round.receives[k]); });
  }
}

}  // namespace comd
