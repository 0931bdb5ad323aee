// The peers' slots end to end in two buffers, for the transports that copy from one to the other.
#pragma once

#include "backend/buffer.hpp"
#include "backend/halo_transport.hpp"

namespace comd {

class HaloBuffers {
 public:
  explicit HaloBuffers(Device& device) : outgoing_(device), incoming_(device) {}

  /// Returns false if the peers and their room are the same as before.
  bool plan(const std::vector<HaloPeer>& peers) {
    if (peers == peers_) return false;
    peers_ = peers;
    sent_ = received_ = 0;
    for (const HaloPeer& peer : peers) {
      sent_ += HaloTransport::widest * peer.sent;
      received_ += HaloTransport::widest * peer.received;
    }
    // The spare room travels too.
    slots_ = slotsIn(outgoing_.zeroed(sent_), incoming_.reserve(received_));
    return true;
  }

  /// In any two buffers of these sizes.
  std::vector<HaloSlots> slotsIn(double* outgoing, const double* incoming) const {
    std::vector<HaloSlots> slots;
    for (const HaloPeer& peer : peers_) {
      slots.push_back({{outgoing, outgoing}, {incoming, incoming}});
      outgoing += HaloTransport::widest * peer.sent;
      incoming += HaloTransport::widest * peer.received;
    }
    return slots;
  }

  const std::vector<HaloPeer>& peers() const { return peers_; }
  const std::vector<HaloSlots>& slots() const { return slots_; }
  double* outgoing() const { return outgoing_.data(); }
  double* incoming() const { return incoming_.data(); }
  /// The numbers that each buffer holds.
  std::size_t sent() const { return sent_; }
  std::size_t received() const { return received_; }

 private:
  Buffer<double> outgoing_, incoming_;
  std::vector<HaloPeer> peers_;
  std::vector<HaloSlots> slots_;
  std::size_t sent_ = 0, received_ = 0;
};

}  // namespace comd
