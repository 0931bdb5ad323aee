#include "backend/halo_messages.hpp"

#include <algorithm>

namespace comd {
namespace {

/// Long messages go in pieces, so that copying one from or to a GPU overlaps with sending the next.
constexpr std::size_t pieceBytes = 512 << 10;

std::vector<Message> messagesFor(const std::vector<HaloPeer>& peers, std::uint64_t HaloPeer::*count,
                                 int width) {
  std::vector<Message> messages;
  std::size_t start = 0;
  for (const HaloPeer& peer : peers) {
    const std::size_t end = start + peer.*count * width * sizeof(double);
    for (std::size_t offset = start; offset < end; offset += pieceBytes)
      messages.push_back({peer.rank, offset, std::min(pieceBytes, end - offset)});
    start += peer.*count * HaloTransport::widest * sizeof(double);
  }
  return messages;
}

}  // namespace

HaloMessages::HaloMessages(const Communicator& ranks, const std::vector<HaloPeer>& peers,
                           const double* outgoing, double* incoming) {
  for (const int width : {1, HaloTransport::widest}) {
    auto& [sends, receives, messages] = round(width);
    sends = messagesFor(peers, &HaloPeer::sent, width);
    receives = messagesFor(peers, &HaloPeer::received, width);
    messages = std::make_unique<MessageSet>(ranks, width, outgoing, sends, incoming, receives);
  }
}

}  // namespace comd
