// Halo messages between a GPU and MPI. By default they pass through pinned host memory, on streams
// of their own, while the main stream computes the interior.
#pragma once

#include <vector>

#include "backend/buffer.hpp"
#include "gpu.cuh"

namespace comd::cuda {

class GpuMailbox final : public Mailbox {
 public:
  /// With `direct`, MPI is handed the GPU's own buffers.
  GpuMailbox(Backend& backend, const Gpu& gpu, bool direct)
      : gpu_(gpu), direct_(direct), outgoing_(backend), incoming_(backend) {
    immediate = false;
  }

  void reserve(std::size_t outgoingNumbers, std::size_t incomingNumbers) override {
    forKernels = forMpi = {outgoing_.reserve(outgoingNumbers), incoming_.reserve(incomingNumbers)};
    if (direct_) return;
    const std::size_t numbers = outgoing_.capacity() + incoming_.capacity();
    if (numbers > pinnedNumbers_) {
      COMD_CUDA(cudaStreamSynchronize, inward_.get());
      pinned_ = makePinned(numbers * sizeof(double));
      pinnedNumbers_ = numbers;
    }
    auto* host = static_cast<double*>(pinned_.get());
    forMpi = {host, host + outgoing_.capacity()};
  }

  void post(const std::vector<Message>& sends) override {
    // Event 0 also says that the last round's deliveries have been unpacked.
    while (posted_.size() <= sends.size()) posted_.push_back(makeEvent());
    COMD_CUDA(cudaEventRecord, posted_[0].get(), gpu_.stream());
    if (direct_) return;
    COMD_CUDA(cudaStreamWaitEvent, outward_.get(), posted_[0].get());
    for (std::size_t k = 0; k < sends.size(); ++k) {
      copyMessage(forMpi.outgoing, forKernels.outgoing, sends[k], outward_);
      COMD_CUDA(cudaEventRecord, posted_[k + 1].get(), outward_.get());
    }
  }

  void awaitPosted(std::size_t count) override {
    COMD_CUDA(cudaEventSynchronize, posted_[direct_ ? 0 : count].get());
  }

  void deliver(const Message& received) override {
    if (!direct_) copyMessage(forKernels.incoming, forMpi.incoming, received, inward_);
  }

  void sealDeliveries() override {
    COMD_CUDA(cudaEventRecord, delivered_.get(), inward_.get());
    COMD_CUDA(cudaStreamWaitEvent, gpu_.stream(), delivered_.get());
  }

 private:
  static void copyMessage(double* to, const double* from, const Message& message,
                          const Stream& stream) {
    const std::size_t first = message.offset / sizeof(double);
    COMD_CUDA(cudaMemcpyAsync, to + first, from + first, message.bytes, cudaMemcpyDefault,
              stream.get());
  }

  const Gpu& gpu_;
  bool direct_;
  Buffer<double> outgoing_, incoming_;
  Pinned pinned_;
  std::size_t pinnedNumbers_ = 0;
  Stream outward_ = makeStream();
  Stream inward_ = makeStream();
  std::vector<Event> posted_;
  Event delivered_ = makeEvent();
};

}  // namespace comd::cuda
