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
    double* outgoing = outgoing_.zeroed(sent_);  // the spare room travels too
    const double* incoming = incoming_.reserve(received_);
    slots_.clear();
    for (const HaloPeer& peer : peers) {
      slots_.push_back({{outgoing, outgoing}, {incoming, incoming}});
      outgoing += HaloTransport::widest * peer.sent;
      incoming += HaloTransport::widest * peer.received;
    }
    return true;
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
