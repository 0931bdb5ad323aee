// Halos by MPI, which reads and writes the very buffers that the kernels do.
#pragma once

#include "backend/halo_buffers.hpp"
#include "backend/halo_messages.hpp"

namespace comd::openmp {

class MpiTransport final : public HaloTransport {
 public:
  MpiTransport(Device& device, Communicator ranks)
      : timers_(device.timers), ranks_(std::move(ranks)), buffers_(device) {}

  std::vector<HaloSlots> plan(const std::vector<HaloPeer>& peers) override {
    if (buffers_.plan(peers))
      messages_ = HaloMessages(ranks_, peers, buffers_.outgoing(), buffers_.incoming());
    return buffers_.slots();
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
  HaloBuffers buffers_;
  HaloMessages messages_;
};

}  // namespace comd::openmp
