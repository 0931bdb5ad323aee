#include "backend/halo_messages.hpp"

#include <algorithm>

namespace comd {
namespace {

/// Long messages go in pieces, so that copying one from or to a GPU overlaps with sending the next.
constexpr std::size_t pieceBytes = std::size_t{1} << 20;

std::vector<Message> messagesFor(const std::vector<HaloPeer>& peers, std::uint64_t HaloPeer::*count,
                                 int width) {
  std::vector<Message> messages;
  std::size_t offset = 0;
  for (const HaloPeer& peer : peers) {
    const std::size_t end = offset + peer.*count * width * sizeof(double);
    for (; offset < end; offset += messages.back().bytes) {
      messages.push_back({peer.rank, offset, std::min(pieceBytes, end - offset)});
    }
  }
  return messages;
}

}  // namespace

HaloMessages::HaloMessages(const Communicator& ranks, const std::vector<HaloPeer>& peers,
                           HaloTransport::Buffers buffers) {
  for (const int width : {1, HaloTransport::widest}) {
    auto& [sends, receives, messages] = round(width);
    sends = messagesFor(peers, &HaloPeer::sent, width);
    receives = messagesFor(peers, &HaloPeer::received, width);
    messages = std::make_unique<MessageSet>(ranks, width, buffers.outgoing, sends, buffers.incoming,
                                            receives);
  }
}

std::size_t sumOver(const std::vector<HaloPeer>& peers, std::uint64_t HaloPeer::*count) {
  std::size_t sum = 0;
  for (const HaloPeer& peer : peers) sum += peer.*count;
  return sum;
}

}  // namespace comd
