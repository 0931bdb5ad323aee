// Halos between a GPU and MPI. By default they pass through pinned host memory, on streams of their
// own, while the main stream computes the interior.
#pragma once

#include <vector>

#include "backend/buffer.hpp"
#include "backend/halo_messages.hpp"
#include "gpu.cuh"

namespace comd::cuda {

class MpiTransport final : public HaloTransport {
 public:
  /// With `direct`, MPI is handed the GPU's own buffers.
  MpiTransport(Device& device, const Gpu& gpu, Communicator ranks, bool direct)
      : timers_(device.timers),
        gpu_(gpu),
        ranks_(std::move(ranks)),
        direct_(direct),
        outgoing_(device),
        incoming_(device) {}

  Buffers plan(const std::vector<HaloPeer>& peers) override {
    forKernels_ = {outgoing_.reserve(widest * sumOver(peers, &HaloPeer::sent)),
                   incoming_.reserve(widest * sumOver(peers, &HaloPeer::received))};
    forMpi_ = direct_ ? forKernels_ : pinnedBuffers();
    messages_ = HaloMessages(ranks_, peers, forMpi_);
    return forKernels_;
  }

  /// Only queues the copies to the host, so that the interior's work is queued before any wait.
  void begin(int width) override {
    const std::vector<Message>& sends = messages_.round(width).sends;
    // Event 0 also says that the last round's deliveries have been unpacked.
    while (posted_.size() <= sends.size()) posted_.push_back(makeEvent());
    COMD_CUDA(cudaEventRecord, posted_[0].get(), gpu_.stream());
    if (direct_) return;
    COMD_CUDA(cudaStreamWaitEvent, outward_.get(), posted_[0].get());
    for (std::size_t k = 0; k < sends.size(); ++k) {
      copyMessage(forMpi_.outgoing, forKernels_.outgoing, sends[k], outward_);
      COMD_CUDA(cudaEventRecord, posted_[k + 1].get(), outward_.get());
    }
  }

  void finish(int width) override {
    const auto timer = timers_.time(Timer::commHalo);
    HaloMessages::Round& round = messages_.round(width);
    const auto deliver = [&](std::size_t k) {
      if (!direct_) copyMessage(forKernels_.incoming, forMpi_.incoming, round.receives[k], inward_);
    };
    COMD_CUDA(cudaEventSynchronize, posted_[0].get());
    round.messages->startReceives();
    for (std::size_t send = 0; send < round.sends.size(); ++send) {
      if (!direct_) COMD_CUDA(cudaEventSynchronize, posted_[send + 1].get());
      round.messages->startSend(send);
      round.messages->poll(deliver);
    }
    round.messages->finish(deliver);
    COMD_CUDA(cudaEventRecord, delivered_.get(), inward_.get());
    COMD_CUDA(cudaStreamWaitEvent, gpu_.stream(), delivered_.get());
  }

 private:
  Buffers pinnedBuffers() {
    const std::size_t numbers = outgoing_.capacity() + incoming_.capacity();
    if (numbers > pinnedNumbers_) {
      COMD_CUDA(cudaStreamSynchronize, inward_.get());
      pinned_ = makePinned(numbers * sizeof(double));
      pinnedNumbers_ = numbers;
    }
    auto* host = static_cast<double*>(pinned_.get());
    return {host, host + outgoing_.capacity()};
  }

  static void copyMessage(double* to, const double* from, const Message& message,
                          const Stream& stream) {
    const std::size_t first = message.offset / sizeof(double);
    COMD_CUDA(cudaMemcpyAsync, to + first, from + first, message.bytes, cudaMemcpyDefault,
              stream.get());
  }

  Timers& timers_;
  const Gpu& gpu_;
  Communicator ranks_;
  bool direct_;
  Buffer<double> outgoing_, incoming_;
  Pinned pinned_;
  std::size_t pinnedNumbers_ = 0;
  Buffers forKernels_, forMpi_;
  HaloMessages messages_;
  Stream outward_ = makeStream();
  Stream inward_ = makeStream();
  std::vector<Event> posted_;
  Event delivered_ = makeEvent();
};

}  // namespace comd::cuda
