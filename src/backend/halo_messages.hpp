// A halo plan as MPI messages, for the transports that use them.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "backend/halo_transport.hpp"
#include "parallel/messages.hpp"

namespace comd {

class HaloMessages {
 public:
  /// All the messages of one width.
  struct Round {
    std::vector<Message> sends, receives;
    std::unique_ptr<MessageSet> messages;
  };

  HaloMessages() = default;
  /// `buffers` are those that MPI reads and writes.
  HaloMessages(const Communicator& ranks, const std::vector<HaloPeer>& peers,
               HaloTransport::Buffers buffers);

  Round& round(int width) { return rounds_[width / HaloTransport::widest]; }

 private:
  std::array<Round, 2> rounds_;
};

/// Of the atoms that are sent, or received.
std::size_t sumOver(const std::vector<HaloPeer>& peers, std::uint64_t HaloPeer::*count);

}  // namespace comd
