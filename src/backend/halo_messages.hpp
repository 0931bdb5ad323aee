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
  /// MPI reads and writes these buffers, which are laid out as HaloBuffers are.
  HaloMessages(const Communicator& ranks, const std::vector<HaloPeer>& peers,
               const double* outgoing, double* incoming);

  Round& round(int width) { return rounds_[width / HaloTransport::widest]; }

 private:
  std::array<Round, 2> rounds_;
};

}  // namespace comd
