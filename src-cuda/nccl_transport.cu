// Halos by NCCL's send and receive, on the kernels' own stream, within and between nodes. The
// library is loaded only when it is wanted.
#include "halo_transports.cuh"
#include "shared_library.hpp"

#if __has_include(<nccl.h>)
#include <nccl.h>

#include <optional>

#include "backend/halo_buffers.hpp"

namespace comd::cuda {
namespace {

#define COMD_NCCL_FUNCTION(name) \
  decltype(::name)* name = loadFunction<decltype(::name)>("libnccl.so.2", #name)

struct Nccl {
  COMD_NCCL_FUNCTION(ncclGetErrorString);
  COMD_NCCL_FUNCTION(ncclGetUniqueId);
  COMD_NCCL_FUNCTION(ncclCommInitRank);
  COMD_NCCL_FUNCTION(ncclCommDestroy);
  COMD_NCCL_FUNCTION(ncclCommAbort);
  COMD_NCCL_FUNCTION(ncclGroupStart);
  COMD_NCCL_FUNCTION(ncclGroupEnd);
  COMD_NCCL_FUNCTION(ncclSend);
  COMD_NCCL_FUNCTION(ncclRecv);
  COMD_NCCL_FUNCTION(ncclAllGather);

  template <class Error = std::runtime_error>
  void check(ncclResult_t status, const std::string& doing) const {
    if (status != ncclSuccess) throw Error("NCCL, " + doing + ": " + ncclGetErrorString(status));
  }
};

class NcclTransport final : public HaloTransport {
 public:
  NcclTransport(Device& device, Gpu& gpu, const Communicator& ranks)
      : gpu_(gpu),
        ranks_(ranks.size()),
        rank_(ranks.rank()),
        buffers_(device),
        notes_(device),
        outlet_(device) {
    ncclUniqueId id{};
    ranks.collectively([&] {
      nccl_.emplace();
      if (ranks.isRoot()) nccl_->check<InputError>(nccl_->ncclGetUniqueId(&id), "making an id");
    });
    std::string text(id.internal, sizeof id.internal);
    ranks.broadcast(text);
    text.copy(id.internal, sizeof id.internal);
    const ncclResult_t status = nccl_->ncclCommInitRank(&group_, ranks_, id, rank_);
    try {
      ranks.collectively([&] { nccl_->check<InputError>(status, "joining the ranks"); });
    } catch (const InputError&) {
      if (status == ncclSuccess) nccl_->ncclCommAbort(group_);
      throw;
    }
    std::byte* const mine = notes_.zeroed(ranks_ * Notes::bytes) + rank_ * Notes::bytes;
    outlet_.upload({&mine, 1});
    gpu.mayWaitFor(ranks);
  }

  ~NcclTransport() override {
    (std::uncaught_exceptions() == 0 ? nccl_->ncclCommDestroy : nccl_->ncclCommAbort)(group_);
  }

  std::vector<HaloSlots> plan(const std::vector<HaloPeer>& peers) override {
    buffers_.plan(peers);
    return buffers_.slots();
  }

  void begin(int width) override {
    const Nccl& nccl = *nccl_;
    const auto check = [&](ncclResult_t status) { nccl.check(status, "passing a halo"); };
    cudaStream_t stream = gpu_.stream();
    check(nccl.ncclGroupStart());
    for (std::size_t k = 0; k < buffers_.peers().size(); ++k) {
      const HaloPeer& peer = buffers_.peers()[k];
      const HaloSlots& slots = buffers_.slots()[k];
      check(nccl.ncclSend(slots.outgoing[0], width * peer.sent, ncclDouble, peer.rank, group_,
                          stream));
      check(nccl.ncclRecv(const_cast<double*>(slots.incoming[0]), width * peer.received, ncclDouble,
                          peer.rank, group_, stream));
    }
    if (std::exchange(withNotes_, false)) {
      check(nccl.ncclAllGather(notes_.data() + rank_ * Notes::bytes, notes_.data(), Notes::bytes,
                               ncclUint8, group_, stream));
    }
    check(nccl.ncclGroupEnd());
  }
  void finish(int /*width*/) override {}

  /// NCCL pays for every call once recorded calls are mixed with others, as they would be here.
  Lead lead() const override { return Lead::queued; }

  Notes attachNotes() override {
    withNotes_ = true;
    return {outlet_.data(), 1, notes_.data(), ranks_};
  }

 private:
  Gpu& gpu_;
  int ranks_, rank_;
  std::optional<Nccl> nccl_;
  ncclComm_t group_ = nullptr;
  HaloBuffers buffers_;
  Buffer<std::byte> notes_;
  Buffer<std::byte*> outlet_;
  bool withNotes_ = false;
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
