// Halos between a GPU and MPI. By default they pass through pinned host memory. Long ones are
// copied there and back on streams of their own, while the main stream computes the interior.
#include "backend/halo_buffers.hpp"
#include "backend/halo_messages.hpp"
#include "halo_transports.hpp"

namespace comd::cuda {
namespace {

/// Kernels pack a halo up to this long straight into pinned memory, and unpack it from there. That
/// holds up the main stream, but for less time than it takes to start and await the copies.
constexpr std::size_t longestUncopied = 2 << 20;  // bytes

class MpiTransport final : public HaloTransport {
 public:
  MpiTransport(Device& device, Gpu& gpu, Communicator ranks, bool direct)
      : timers_(device.timers),
        gpu_(gpu),
        ranks_(std::move(ranks)),
        direct_(direct),
        buffers_(device) {}

  std::vector<HaloSlots> plan(const std::vector<HaloPeer>& peers) override {
    if (buffers_.plan(peers)) {
      forKernels_ = {buffers_.outgoing(), buffers_.incoming()};
      forMpi_ = direct_ ? forKernels_ : pinnedBuffers();
      if (buffers_.sent() * sizeof(double) <= longestUncopied) forKernels_ = forMpi_;
      messages_ = HaloMessages(ranks_, peers, forMpi_.outgoing, forMpi_.incoming);
    }
    return buffers_.slotsIn(forKernels_.outgoing, forKernels_.incoming);
  }

  /// Only queues the copies to the host, so that the interior's work is queued before any wait.
  void begin(int width) override {
    const std::vector<Message>& sends = messages_.round(width).sends;
    // Event 0 also says that the last round's deliveries have been unpacked.
    while (posted_.size() <= sends.size()) posted_.push_back(makeEvent());
    COMD_CUDA(cudaEventRecord, posted_[0].get(), gpu_.stream());
    if (!copies()) return;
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
      if (copies()) copyMessage(forKernels_.incoming, forMpi_.incoming, round.receives[k], inward_);
    };
    gpu_.await(posted_[0]);
    round.messages->startReceives();
    for (std::size_t send = 0; send < round.sends.size(); ++send) {
      if (copies()) gpu_.await(posted_[send + 1]);
      round.messages->startSend(send);
      round.messages->poll(deliver);
    }
    round.messages->finish(deliver);
    if (!copies()) return;
    COMD_CUDA(cudaEventRecord, delivered_.get(), inward_.get());
    COMD_CUDA(cudaStreamWaitEvent, gpu_.stream(), delivered_.get());
  }

 private:
  struct Buffers {
    double *outgoing, *incoming;
  };

  bool copies() const { return forKernels_.outgoing != forMpi_.outgoing; }

  Buffers pinnedBuffers() {
    const std::size_t numbers = buffers_.sent() + buffers_.received();
    if (numbers > pinnedNumbers_) {
      COMD_CUDA(cudaStreamSynchronize, inward_.get());
      pinnedNumbers_ = withSlack(numbers);
      pinned_ = makePinned(pinnedNumbers_ * sizeof(double));
    }
    auto* host = static_cast<double*>(pinned_.get());
    return {host, host + buffers_.sent()};
  }

  static void copyMessage(double* to, const double* from, const Message& message,
                          const Stream& stream) {
    const std::size_t first = message.offset / sizeof(double);
    COMD_CUDA(cudaMemcpyAsync, to + first, from + first, message.bytes, cudaMemcpyDefault,
              stream.get());
  }

  Timers& timers_;
  Gpu& gpu_;
  Communicator ranks_;
  bool direct_;
  HaloBuffers buffers_;
  Pinned pinned_;
  std::size_t pinnedNumbers_ = 0;
  Buffers forKernels_{}, forMpi_{};
  HaloMessages messages_;
  Stream outward_ = makeStream();
  Stream inward_ = makeStream();
  std::vector<Event> posted_;
  Event delivered_ = makeEvent();
};

}  // namespace

std::unique_ptr<HaloTransport> makeMpiTransport(Device& device, Gpu& gpu, const Communicator& ranks,
                                                bool direct) {
  return std::make_unique<MpiTransport>(device, gpu, ranks, direct);
}

}  // namespace comd::cuda
