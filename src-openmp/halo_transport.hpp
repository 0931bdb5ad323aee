// Halos by MPI, which reads and writes the very buffers that the kernels do.
#pragma once

#include "backend/buffer.hpp"
#include "backend/halo_messages.hpp"

namespace comd::openmp {

class MpiTransport final : public HaloTransport {
 public:
  MpiTransport(Device& device, Communicator ranks)
      : timers_(device.timers), ranks_(std::move(ranks)), outgoing_(device), incoming_(device) {}

  Buffers plan(const std::vector<HaloPeer>& peers) override {
    const Buffers buffers{outgoing_.reserve(widest * sumOver(peers, &HaloPeer::sent)),
                          incoming_.reserve(widest * sumOver(peers, &HaloPeer::received))};
    messages_ = HaloMessages(ranks_, peers, buffers);
    return buffers;
  }

  void begin(int width) override {
    const auto timer = timers_.time(Timer::commHalo);
    messages_.round(width).messages->startAll();
  }

  void finish(int width) override {
    const auto timer = timers_.time(Timer::commHalo);
    messages_.round(width).messages->finish([](std::size_t /*receive*/) {});
  }

 private:
  Timers& timers_;
  Communicator ranks_;
  Buffer<double> outgoing_, incoming_;
  HaloMessages messages_;
};

}  // namespace comd::openmp
