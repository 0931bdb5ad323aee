// Halos within a node, with no help from the host. Each rank maps its neighbours' inboxes through
// CUDA IPC, so its packing kernel writes straight into them. Its stream then raises a flag at every
// rank of the node, and waits for theirs. The stream does that, not a kernel, so ranks may share a
// card. Peers on other nodes are left to MPI.
//
//   a rank's inbox   | even turns: slot of peer 0 | peer 1 | ... | odd turns: the same |
//   its board        | flags, by side and by rank of the node | probes | piggyback, by both too |
//
// Two sides are enough: a rank packs for turn n + 2 only after every other has flagged turn n + 1,
// and so has unpacked turn n.
#include <cuda.h>

#include <map>

#include "backend/buffer.hpp"
#include "halo_transports.hpp"
#include "parallel/messages.hpp"
#include "shared_library.hpp"

namespace comd::cuda {
namespace {

constexpr int mostRanks = 64;  // of a node; a stream takes up to 255 writes and waits at once

struct Board {
  std::uint32_t flags[2][mostRanks];
  std::uint32_t probes[mostRanks];
  alignas(16) std::byte piggyback[2][mostRanks][Piggyback::bytes];
};

/// Device memory that other processes may map.
class SharedMemory {
 public:
  SharedMemory(Device& device, std::size_t bytes)
      : device_(device), bytes_((bytes / block + 1) * block), memory_(device.allocate(bytes_)) {
    device.zero(memory_, bytes_);
  }
  ~SharedMemory() { device_.release(memory_, bytes_); }
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  void* data() const { return memory_; }
  std::size_t bytes() const { return bytes_; }
  cudaIpcMemHandle_t handle() const {
    cudaIpcMemHandle_t handle{};
    COMD_CUDA(cudaIpcGetMemHandle, &handle, memory_);
    return handle;
  }

 private:
  static constexpr std::size_t block = 2 << 20;  // smaller allocations would share a mapping

  Device& device_;
  std::size_t bytes_;
  void* memory_;
};

using Mapping = Owned<void*, cudaIpcCloseMemHandle>;

Mapping map(const cudaIpcMemHandle_t& handle) {
  void* memory = nullptr;
  COMD_CUDA(cudaIpcOpenMemHandle, &memory, handle, cudaIpcMemLazyEnablePeerAccess);
  return Mapping(memory);
}

/// What a rank tells another at each plan.
struct Address {
  cudaIpcMemHandle_t inbox;
  std::uint64_t generation;           // of that inbox
  std::array<std::uint64_t, 2> slot;  // by side, in numbers
};

class PeerTransport final : public HaloTransport {
 public:
  PeerTransport(Device& device, Gpu& gpu, Communicator ranks)
      : device_(device),
        gpu_(gpu),
        ranks_(std::move(ranks)),
        board_(std::make_unique<SharedMemory>(device, sizeof(Board))),
        flush_(gpu.attribute(cudaDevAttrCanFlushRemoteWrites) != 0 ? CU_STREAM_WAIT_VALUE_FLUSH
                                                                   : 0),
        outlets_(device) {
    const Communicator node = ranks_.node();
    const int me = ranks_.rank();
    node_ = node.gathered<int>({&me, 1});
    place_ = node.rank();
    if (node.size() < ranks_.size()) far_ = makeMpiTransport(device, gpu, ranks_, false);
    gpu.synchronize();  // the board is blank before anyone can write to it

    cudaIpcMemHandle_t board{};
    orRefuse([&] {
      if (node.size() > mostRanks) throw InputError("a node has more than 64 ranks");
      streamOperations_ =
          loadFunction<decltype(cuStreamBatchMemOp)>("libcuda.so.1", "cuStreamBatchMemOp_v2");
      board = board_->handle();
    });
    const std::vector<cudaIpcMemHandle_t> handles = node.gathered<cudaIpcMemHandle_t>({&board, 1});
    others_.resize(node_.size());
    orRefuse([&] {
      for (int k = 0; k < node.size(); ++k) {
        if (k != place_) others_[k].board = map(handles[k]);
      }
      sendProbes();
    });
    orRefuse([&] { requireProbes(); });
    std::vector<std::byte*> outlets;
    for (const int side : {0, 1}) {
      for (int k = 0; k < node.size(); ++k) outlets.push_back(boardOf(k)->piggyback[side][place_]);
    }
    outlets_.upload(outlets);
    gpu.mayWaitFor(ranks_);
  }

  ~PeerTransport() override {
    others_.clear();
    // Memory must not be freed while another rank has it mapped.
    if (MpiRuntime::hasEnded() || isForked()) {
      for (auto* memory : {&board_, &inbox_, &retired_}) static_cast<void>(memory->release());
    } else if (std::uncaught_exceptions() == 0) {
      ranks_.barrier();
    }
  }

  std::vector<HaloSlots> plan(const std::vector<HaloPeer>& peers) override {
    std::vector<Address> mine(node_.size());
    std::vector<HaloPeer> farPeers;
    std::uint64_t numbers = 0;
    for (const HaloPeer& peer : peers) {
      if (!isNear(peer)) farPeers.push_back(peer);
      if (isNear(peer))
        mine[placeOf(peer)].slot[0] = std::exchange(numbers, numbers + widest * peer.received);
    }
    std::unique_ptr<SharedMemory> outgrown;
    std::exception_ptr error;
    try {
      outgrown = makeRoom(2 * numbers * sizeof(double));
    } catch (const std::runtime_error&) {
      error = std::current_exception();  // the others are about to wait for this rank's addresses
    }
    for (Address& address : mine)
      address = {handle_, generation_, {address.slot[0], address.slot[0] + numbers}};
    const std::vector<Address> theirs = trade(ranks_, node_, mine);
    if (error) std::rethrow_exception(error);
    retired_ = std::move(outgrown);  // the one before has been unmapped by all, at the last plan

    for (std::size_t k = 0; k < node_.size(); ++k) {
      if (std::exchange(others_[k].generation, theirs[k].generation) != theirs[k].generation)
        others_[k].inbox.reset();
    }
    const std::vector<HaloSlots> farSlots = far_ ? far_->plan(farPeers) : std::vector<HaloSlots>{};
    hasFarPeers_ = !farPeers.empty();
    selfIsPeer_ = std::ranges::count(peers, ranks_.rank(), &HaloPeer::rank) > 0;
    std::vector<HaloSlots> slots;
    auto nextFar = farSlots.begin();
    for (const HaloPeer& peer : peers) {
      const int k = placeOf(peer);
      slots.push_back(isNear(peer) ? slotsWith(k, mine[k], theirs[k]) : *nextFar++);
    }
    return slots;
  }

  int turn() const override { return turn_; }

  void begin(int width) override {
    if (hasFarPeers_) far_->begin(width);
    if (far_) flagTurn(true, false);
  }

  void finish(int width) override {
    if (hasFarPeers_) far_->finish(width);
    flagTurn(!far_, true);
    turn_ = (turn_ + 1) % period;
  }

  void awaitTrial() override {
    if (!gpu_.emptiesWithin(gpu_.stream(), trialSeconds))
      throw HaloIsLate("another rank's flag did not come within " + std::to_string(trialSeconds) +
                       " s");
  }

  /// Raises the flags that the stream is waiting for, in the other ranks' place.
  void abandon() override {
    cudaGetLastError();  // which clears it
    const int last = (turn_ + period - 1) % period;
    const std::vector<std::uint32_t> flags(mostRanks, flagOf(last));
    copyAside(boardOf(place_)->flags[last % 2], flags.data(), sizeof(Board::flags[0]));
    if (!gpu_.emptiesWithin(gpu_.stream(), trialSeconds))
      throw std::runtime_error("the GPU is stuck in the test of --halo peer: try --halo staged");
  }

  RunAhead runAhead() const override { return far_ ? RunAhead::none : RunAhead::replayed; }

  Piggyback attachPiggyback() override {
    if (far_) return {};
    const int side = turn_ % 2;
    return {outlets_.data() + side * node_.size(), ranks_.size(),
            boardOf(place_)->piggyback[side][0], ranks_.size()};
  }

 private:
  /// Another rank of this node.
  struct Other {
    Mapping board, inbox;
    std::uint64_t generation = 0;
  };

  /// A CUDA error here only means that this transport cannot be had.
  void orRefuse(const std::function<void()>& work) const {
    ranks_.collectively([&] {
      try {
        work();
      } catch (const std::runtime_error& error) {
        cudaGetLastError();  // which clears it
        throw InputError(std::string(error.what()));
      }
    });
  }

  /// On a stream that waits for nobody.
  void copyAside(void* to, const void* from, std::size_t bytes) {
    COMD_CUDA(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, aside_.get());
    if (!gpu_.emptiesWithin(aside_.get(), trialSeconds))
      throw std::runtime_error("a copy to a GPU did not end within " +
                               std::to_string(trialSeconds) + " s");
  }

  /// A machine may report peer access and yet lose the writes, as with an IOMMU in the way. A
  /// stream would then wait for ever, so a copy goes first, from this card to each of the others.
  void sendProbes() {
    std::uint32_t* mine = &boardOf(place_)->probes[place_];
    const std::uint32_t probe = probeOf(place_);
    copyAside(mine, &probe, sizeof probe);
    for (int k = 0; k < std::ssize(node_); ++k) {
      if (k != place_) copyAside(&boardOf(k)->probes[place_], mine, sizeof probe);
    }
  }

  void requireProbes() {
    std::vector<std::uint32_t> found(node_.size());
    device_.download(found.data(), boardOf(place_)->probes, found.size() * sizeof(std::uint32_t));
    for (int k = 0; k < std::ssize(node_); ++k) {
      if (found[k] == probeOf(k)) continue;
      throw InputError("peer access is reported, but a copy from rank " + std::to_string(node_[k]) +
                       " did not reach rank " + std::to_string(ranks_.rank()));
    }
  }

  static std::uint32_t probeOf(int place) { return 0xc0d0'0000U + place; }
  static std::uint32_t flagOf(int turn) { return 1 + turn / 2; }

  int placeOf(const HaloPeer& peer) const {
    return static_cast<int>(std::ranges::find(node_, peer.rank) - node_.begin());
  }
  bool isNear(const HaloPeer& peer) const { return placeOf(peer) < std::ssize(node_); }
  Board* boardOf(int k) const {
    return static_cast<Board*>(k == place_ ? board_->data() : others_[k].board.get());
  }

  /// Returns the inbox before, if it was too small.
  std::unique_ptr<SharedMemory> makeRoom(std::size_t bytes) {
    if (inbox_ && inbox_->bytes() >= bytes) return nullptr;
    auto outgrown =
        std::exchange(inbox_, std::make_unique<SharedMemory>(device_, bytes + bytes / 8));
    gpu_.synchronize();
    handle_ = inbox_->handle();
    generation_ += 1;
    return outgrown;
  }

  HaloSlots slotsWith(int k, const Address& mine, const Address& theirs) {
    if (k != place_ && !others_[k].inbox) others_[k].inbox = map(theirs.inbox);
    auto* here = static_cast<double*>(inbox_->data());
    auto* there = k == place_ ? here : static_cast<double*>(others_[k].inbox.get());
    return {{there + theirs.slot[0], there + theirs.slot[1]},
            {here + mine.slot[0], here + mine.slot[1]}};
  }

  /// A write comes after all that the stream's earlier kernels wrote, as seen from any GPU. Each
  /// side's flags are 1 and 2 in turn, so they need no clearing, and a recorded graph stays valid.
  void flagTurn(bool raise, bool wait) {
    const int side = turn_ % 2;
    const std::uint32_t value = flagOf(turn_);
    std::vector<CUstreamBatchMemOpParams> operations;
    const auto forEachRank = [&](const auto& describe) {
      for (int k = 0; k < std::ssize(node_); ++k) {
        if (k != place_ || selfIsPeer_) describe(k, operations.emplace_back());
      }
    };
    if (raise) {
      forEachRank([&](int k, CUstreamBatchMemOpParams& operation) {
        operation.writeValue.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32;
        operation.writeValue.address =
            reinterpret_cast<CUdeviceptr>(&boardOf(k)->flags[side][place_]);
        operation.writeValue.value = value;
      });
    }
    if (wait) {
      forEachRank([&](int k, CUstreamBatchMemOpParams& operation) {
        operation.waitValue.operation = CU_STREAM_MEM_OP_WAIT_VALUE_32;
        operation.waitValue.address =
            reinterpret_cast<CUdeviceptr>(&boardOf(place_)->flags[side][k]);
        operation.waitValue.value = value;
        operation.waitValue.flags = CU_STREAM_WAIT_VALUE_EQ | flush_;
      });
    }
    if (operations.empty()) return;
    const CUresult status =
        streamOperations_(gpu_.stream(), operations.size(), operations.data(), 0);
    if (status != CUDA_SUCCESS)
      throw std::runtime_error("cuStreamBatchMemOp: error " + std::to_string(status));
  }

  Device& device_;
  Gpu& gpu_;
  Communicator ranks_;
  std::vector<int> node_;  // the ranks on it
  int place_ = 0;          // of this one among them
  std::unique_ptr<HaloTransport> far_;
  decltype(cuStreamBatchMemOp)* streamOperations_ = nullptr;
  std::unique_ptr<SharedMemory> board_;
  unsigned flush_;  // so that what a peer wrote before its flag is there when the wait ends
  std::unique_ptr<SharedMemory> inbox_, retired_;
  cudaIpcMemHandle_t handle_{};
  std::uint64_t generation_ = 0;
  std::vector<Other> others_;
  Buffer<std::byte*> outlets_;  // by side and rank
  Stream aside_ = makeStream();
  bool hasFarPeers_ = false, selfIsPeer_ = false;
  int turn_ = 0;
};

}  // namespace

std::unique_ptr<HaloTransport> makePeerTransport(Device& device, Gpu& gpu,
                                                 const Communicator& ranks) {
  return std::make_unique<PeerTransport>(device, gpu, ranks);
}

}  // namespace comd::cuda
