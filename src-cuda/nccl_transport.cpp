// Halos by NCCL's send and receive, on the kernels' own stream, within and between nodes. The
// library is loaded only when it is wanted.
#include "halo_transports.hpp"
#include "shared_library.hpp"

#if __has_include(<nccl.h>)
#include <nccl.h>

#include <chrono>
#include <optional>

#include "backend/halo_buffers.hpp"
#include "backend/halo_trial.hpp"

namespace comd::cuda {
namespace {

#define COMD_NCCL_FUNCTION(name) \
  decltype(::name)* name = loadFunction<decltype(::name)>("libnccl.so.2", #name)

struct Nccl {
  COMD_NCCL_FUNCTION(ncclGetErrorString);
  COMD_NCCL_FUNCTION(ncclGetUniqueId);
  COMD_NCCL_FUNCTION(ncclCommInitRankConfig);
  COMD_NCCL_FUNCTION(ncclCommGetAsyncError);
  COMD_NCCL_FUNCTION(ncclCommDestroy);
  COMD_NCCL_FUNCTION(ncclCommAbort);
  COMD_NCCL_FUNCTION(ncclGroupStart);
  COMD_NCCL_FUNCTION(ncclGroupEnd);
  COMD_NCCL_FUNCTION(ncclSend);
  COMD_NCCL_FUNCTION(ncclRecv);
  COMD_NCCL_FUNCTION(ncclAllGather);
};

class NcclTransport final : public HaloTransport {
 public:
  NcclTransport(Device& device, Gpu& gpu, Communicator ranks)
      : gpu_(gpu), ranks_(std::move(ranks)), buffers_(device), piggyback_(device), outlet_(device) {
    ranks_.collectively([&] { nccl_.emplace(); });
    std::byte* const mine =
        piggyback_.zeroed(ranks_.size() * Piggyback::bytes) + ranks_.rank() * Piggyback::bytes;
    outlet_.upload({&mine, 1});
    gpu.mayWaitFor(ranks_, [this] { isBusy("passing a halo"); });
  }
  ~NcclTransport() override {
    gpu_.mayWaitFor(ranks_);
    if (group_ == nullptr || isForked()) return;
    const bool inOrder = std::uncaught_exceptions() == 0 && !failed_ && !MpiRuntime::hasEnded();
    (inOrder ? nccl_->ncclCommDestroy : nccl_->ncclCommAbort)(group_);
  }

  /// NCCL connects two ranks at their first exchange, and if one of them fails there, the other
  /// waits for ever. Only a group that does not block can be given up, and such a group starts a
  /// thread for every exchange. So one rehearses, and a blocking one then does the work.
  std::vector<HaloSlots> plan(const std::vector<HaloPeer>& peers) override {
    buffers_.plan(peers);
    if (group_ != nullptr) return buffers_.slots();
    join(false);
    together([&] {
      withPiggyback_ = true;
      begin(widest);
      awaitGroup("connecting the ranks");
      awaitTrial();
    });
    abandon();
    join(true);
    return buffers_.slots();
  }

  void begin(int width) override {
    const Nccl& nccl = *nccl_;
    ncclResult_t first = ncclSuccess;  // the group of calls must be ended even after an error
    const auto note = [&](ncclResult_t status) {
      if (first == ncclSuccess || first == ncclInProgress) first = status;
    };
    cudaStream_t stream = gpu_.stream();
    note(nccl.ncclGroupStart());
    for (std::size_t k = 0; k < buffers_.peers().size(); ++k) {
      const HaloPeer& peer = buffers_.peers()[k];
      const HaloSlots& slots = buffers_.slots()[k];
      note(nccl.ncclSend(slots.outgoing[0], width * peer.sent, ncclDouble, peer.rank, group_,
                         stream));
      note(nccl.ncclRecv(const_cast<double*>(slots.incoming[0]), width * peer.received, ncclDouble,
                         peer.rank, group_, stream));
    }
    if (std::exchange(withPiggyback_, false)) {
      note(nccl.ncclAllGather(piggyback_.data() + ranks_.rank() * Piggyback::bytes,
                              piggyback_.data(), Piggyback::bytes, ncclUint8, group_, stream));
    }
    note(nccl.ncclGroupEnd());
    require(first, "passing a halo");
    gpu_.followKernel();
  }

  void awaitTrial() override {
    if (!gpu_.emptiesWithin(gpu_.stream(), trialSeconds))
      throw HaloIsLate("NCCL did not pass a halo within " + std::to_string(trialSeconds) + " s");
  }

  /// That also ends NCCL's kernels on the stream.
  void abandon() override {
    if (group_ != nullptr) nccl_->ncclCommAbort(std::exchange(group_, nullptr));
  }

  void finish(int /*width*/) override {}

  /// NCCL pays for every call once recorded calls are mixed with others, as they would be here.
  RunAhead runAhead() const override { return RunAhead::queued; }

  Piggyback attachPiggyback() override {
    withPiggyback_ = true;
    return {outlet_.data(), 1, piggyback_.data(), ranks_.size()};
  }

 private:
  void require(ncclResult_t status, const std::string& doing) {
    if (status == ncclSuccess || status == ncclInProgress) return;
    failed_ = true;
    throw std::runtime_error("NCCL, " + doing + ": " + nccl_->ncclGetErrorString(status));
  }

  /// Throws an error that NCCL has met in the background, such as a lost connection.
  bool isBusy(const std::string& doing) {
    ncclResult_t state = ncclSuccess;
    if (group_ != nullptr) require(nccl_->ncclCommGetAsyncError(group_, &state), doing);
    require(state, doing);
    return state == ncclInProgress;
  }

  void awaitGroup(const std::string& doing) {
    const std::chrono::seconds patience(2 * trialSeconds + ranks_.size() / 10);
    const auto end = Timers::Clock::now() + patience;
    while (isBusy(doing)) {
      if (Timers::Clock::now() > end)
        throw HaloIsLate("NCCL, " + doing + ": no answer within " +
                         std::to_string(patience.count()) + " s");
    }
  }

  void together(const std::function<void()>& work) { tryTogether(*this, ranks_, work); }

  void join(bool blocking) {
    ncclUniqueId id{};
    together([&] {
      if (ranks_.isRoot()) require(nccl_->ncclGetUniqueId(&id), "making an id");
    });
    std::string text(id.internal, sizeof id.internal);
    ranks_.broadcast(text);
    text.copy(id.internal, sizeof id.internal);
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = blocking ? 1 : 0;
    together([&] {
      const char* doing = "joining the ranks";
      require(nccl_->ncclCommInitRankConfig(&group_, ranks_.size(), id, ranks_.rank(), &config),
              doing);
      awaitGroup(doing);
    });
  }

  Gpu& gpu_;
  Communicator ranks_;
  std::optional<Nccl> nccl_;
  ncclComm_t group_ = nullptr;
  HaloBuffers buffers_;
  Buffer<std::byte> piggyback_;
  Buffer<std::byte*> outlet_;
  bool withPiggyback_ = false, failed_ = false;
};

}  // namespace

std::unique_ptr<HaloTransport> makeNcclTransport(Device& device, Gpu& gpu,
                                                 const Communicator& ranks) {
  return std::make_unique<NcclTransport>(device, gpu, ranks);
}

}  // namespace comd::cuda

#else

std::unique_ptr<comd::HaloTransport> comd::cuda::makeNcclTransport(Device&, Gpu&,
                                                                   const Communicator&) {
  throw InputError("nccl.h was not there when this program was built");
}

#endif
