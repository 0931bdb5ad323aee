// The CUDA back end: GPU memory, and the primitives as kernels.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "backend/backend.hpp"
#include "engine/any_backend.hpp"
#include "halo_transports.hpp"
#include "pair_engine.cuh"
#include "step_batch.cuh"
#include "support/atomics.hpp"

namespace comd::cuda {

constexpr int blockThreads = 256;

template <class Function>
__global__ void __launch_bounds__(blockThreads)
    forEachKernel(TimeStamp stamp, std::size_t count, const __grid_constant__ Function function) {
  awaitKernelBefore();
  bookTime(stamp);
  const std::size_t i = std::size_t{blockIdx.x} * blockThreads + threadIdx.x;
  if (i < count) function(i);
}

struct MergeParts {
  template <class T>
  __device__ T operator()(T a, const T& b) const {
    a.merge(b);
    return a;
  }
};

struct AddValues {
  template <class T>
  __host__ __device__ T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

/// In the block's first thread.
template <class T>
__device__ T mergedInBlock(const T& part) {
  using BlockReduce = cub::BlockReduce<T, blockThreads>;
  __shared__ typename BlockReduce::TempStorage storage;
  return BlockReduce(storage).Reduce(part, MergeParts{});
}

/// The part of a reduction that this block's threads find, in its first thread.
template <class T, class Function>
__device__ T reduceInBlock(std::size_t count, const Function& function) {
  T part{};
  // Backwards: the force pass ends at the last atoms, which are then still in the L2 cache.
  for (std::size_t i = std::size_t{blockIdx.x} * blockThreads + threadIdx.x; i < count;
       i += std::size_t{gridDim.x} * blockThreads) {
    function(count - 1 - i, part);
  }
  return mergedInBlock(part);
}

/// Each block writes its part straight to the host, which merges the few hundred of them.
template <class T, class Function>
__global__ void __launch_bounds__(blockThreads)
    reduceKernel(TimeStamp stamp, std::size_t count, const __grid_constant__ Function function,
                 T* parts) {
  awaitKernelBefore();
  bookTime(stamp);
  const T part = reduceInBlock<T>(count, function);
  if (threadIdx.x == 0) parts[blockIdx.x] = part;
}

/// The block that ends last merges all parts, and one of its threads calls `finish(total)`. It does
/// nothing in a batch that has halted.
template <class T, class Function, class Finish>
__global__ void __launch_bounds__(blockThreads, sizeof(T) < 100 ? 4 : 1)
    reduceThenKernel(TimeStamp stamp, std::size_t count, const __grid_constant__ Function function,
                     Finish finish, T* parts, unsigned* ended, const BatchRecord* batch) {
  awaitKernelBefore();
  bookTime(stamp);
  if (batch != nullptr && batch->control.halted) return;
  const T part = reduceInBlock<T>(count, function);
  __shared__ bool isLast;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = part;
    __threadfence();
    isLast = atomicInc(ended, gridDim.x - 1) == gridDim.x - 1;  // which leaves it at 0 again
    __threadfence();
  }
  __syncthreads();
  if (!isLast) return;
  T total{};
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockThreads)
    total.merge(parts[block]);
  total = mergedInBlock(total);
  if (threadIdx.x == 0) finish(total);
}

/// In the host's memory.
template <class T>
struct Delivered {
  T total;
  int filled;

  __host__ __device__ auto flag() {
    return ::cuda::atomic_ref<int, ::cuda::thread_scope_system>(filled);
  }
};

template <class T>
struct Deliver {
  Delivered<T>* to;

  __device__ void operator()(const T& total) const {
    to->total = total;
    to->flag().store(1, ::cuda::memory_order_release);
  }
};

struct Atomics : AtomicSum {
  using Word = unsigned long long;
  __device__ static void min(std::uint64_t& to, std::uint64_t value) {
    atomicMin(reinterpret_cast<Word*>(&to), value);
  }
  __device__ static void max(std::uint32_t& to, std::uint32_t value) { atomicMax(&to, value); }
};

/// The sweep of a step in a batch. Its tally stays on the GPU.
template <class Sweep>
__global__ void __launch_bounds__(blockThreads)
    sweepKernel(TimeStamp stamp, std::size_t count, const __grid_constant__ Sweep sweep,
                BatchRecord* batch) {
  awaitKernelBefore();
  bookTime(stamp);
  const StepClock now = batch->control.clock;
  const bool halted = batch->control.halted;
  if (blockIdx.x == 0 && threadIdx.x == blockThreads - 1)
    batch->passStamp = halted ? 0 : StepClock(now.step + 1).stamp;
  if (halted) return;
  const StepTally part = reduceInBlock<StepTally>(
      count, [&](std::size_t i, StepTally& tally) { sweep(i, tally, now); });
  if (threadIdx.x == 0) part.mergeInto<Atomics>(batch->control.tally);
}

class CudaBackend final : public AnyBackend {
  /// Where a reduction's parts land. Pinning memory is slow, so these are reused.
  struct Landing {
    Pinned parts;
    Event done = makeEvent();
  };
  static constexpr std::size_t largestPart = 256;  // bytes
  static constexpr std::size_t longestShortCopy = 1 << 18;

 public:
  using StepBatch = cuda::StepBatch;
  static constexpr unsigned rowLanes = 4;  // so that their stores coalesce
  static constexpr std::size_t runLength = 1;

  explicit CudaBackend(const GpuSettings& settings)
      : gpu_(settings.device, settings.sharedKib, timers),
        lists_(settings.lists),
        scanScratch_(*this),
        batch_(*this, gpu_),
        parts_(*this),
        endedBlocks_(*this) {}

  std::string name() const override { return "cuda"; }
  std::string hardware() const override { return gpu_.properties().name; }
  bool makeCurrent() noexcept override { return gpu_.makeCurrent(); }
  std::uint64_t availableBytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    COMD_CUDA(cudaMemGetInfo, &free, &total);
    return free;
  }
  /// Full lists, or half lists and sums.
  ListMemory listMemory() const override { return {2.9, 1024.0 * gpu_.processors()}; }
  /// A rebuild has a fixed cost of many small steps, and a solid seldom outgrows a skin of 1 Å.
  double skinFor(double entries, double cutoff, double pace, Precision precision) const override {
    if (entries < 1.2e7) return entries < 2.8e6 ? 1 : 0.72;
    // Long lists cost the most to build. In mixed precision the passes weigh less beside that, if
    // fast atoms wear the lists out.
    const double skin = std::clamp(0.11 * cutoff, usualSkin, 0.72);
    return precision == Precision::mixed && pace > 0.005 ? 1.23 * skin : skin;
  }
  /// Long tables in double crowd the tiles out of shared memory. Mixed precision resamples them.
  bool favoursMixed(const Potential& potential, double atoms) const override {
    return !potential.hasSiteEnergies() && potential.tablePoints > 6000 && atoms > 1e5;
  }
  double auditCost() const override { return 1e5; }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    gpu_.synchronize();  // which, unlike the wait inside a copy, keeps the time limit
    upload(to, from, bytes);
    gpu_.synchronize();
  }
  /// CUDA stages pageable memory before it returns.
  void upload(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) COMD_CUDA(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, gpu_.stream());
  }
  /// A short one goes by way of pinned memory, and so takes a single wait.
  void download(void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0 || bytes > longestShortCopy) return copy(to, from, bytes);
    upload(shortCopies_.get(), from, bytes);
    gpu_.synchronize();
    std::memcpy(to, shortCopies_.get(), bytes);
  }
  void zero(void* memory, std::size_t bytes) override {
    COMD_CUDA(cudaMemsetAsync, memory, 0, bytes, gpu_.stream());
  }
  void settle() override { gpu_.settle(); }

  /// "mpi" is never tried unasked, since a library that wrongly claims to read GPU memory crashes.
  std::vector<std::string> haloTransports(const Communicator& ranks) const override {
    const bool oneNode = ranks.min(ranks.node().size()) == ranks.size();
    if (oneNode) return {"peer", "nccl", "staged"};
    return {"nccl", "peer", "staged"};
  }
  std::unique_ptr<HaloTransport> makeHaloTransport(const std::string& name,
                                                   const Communicator& ranks) override {
    if (name == "peer") return makePeerTransport(*this, gpu_, ranks);
    if (name == "nccl") return makeNcclTransport(*this, gpu_, ranks);
    return makeMpiTransport(*this, gpu_, ranks, name == "mpi");
  }
  std::unique_ptr<PairEngine> makePairEngine(const Potential& potential,
                                             Precision precision) override {
    if (potential.hasSiteEnergies()) return makeSiteEngine(potential, precision);
    return makeGpuEngine(*this, gpu_, potential, precision, lists_);
  }
  std::unique_ptr<Dynamics> makeDynamics(const RunSetup& setup, HaloTransport* transport) override;

  template <class Function>
  void forEach(std::size_t count, const Function& function) {
    if (count > 0)
      gpu_.launch(forEachKernel<Function>, blocksFor(count), blockThreads, 0, count, function);
  }

  StepBatch& stepBatch() { return batch_; }

  template <class Sweep>
  void sweepInBatch(BatchRecord* batch, const Sweep& sweep) {
    gpu_.launch(sweepKernel<Sweep>, residentBlocks<sweepKernel<Sweep>>(sweep.runs()), blockThreads,
                0, sweep.runs(), sweep, batch);
  }

  /// `finish(total)` runs on the GPU.
  template <class T, class Function, class Finish>
  void reduceThen(std::size_t count, const Function& function, const Finish& finish,
                  const BatchRecord* batch = nullptr) {
    static_assert(sizeof(T) <= largestPart);
    constexpr auto kernel = reduceThenKernel<T, Function, Finish>;
    gpu_.launch(kernel, residentBlocks<kernel>(count), blockThreads, 0, count, function, finish,
                reinterpret_cast<T*>(parts_.data()), endedBlocks_.data(), batch);
  }

  /// For a sum that the next launch waits for: the host spins on the total, and merges nothing.
  template <class T, class Function>
  T reduceAtOnce(std::size_t count, const Function& function) {
    auto* delivered = static_cast<Delivered<T>*>(delivery_.get());
    delivered->flag().store(0);
    reduceThen<T>(count, function, Deliver<T>{delivered});
    const auto isThere = [&] { return delivered->flag().load(::cuda::memory_order_acquire) != 0; };
    gpu_.await(isThere);
    if (!isThere()) throw std::runtime_error("a sum that was queued on the GPU did not run");
    return delivered->total;
  }

  template <class T>
  void exclusiveScan(T* values, std::size_t count) {
    std::size_t bytes = 0;  // a first call, without scratch memory, says how much it takes
    COMD_CUDA(cub::DeviceScan::ExclusiveScan, nullptr, bytes, values, values, AddValues{}, T{},
              count, gpu_.stream());
    COMD_CUDA(cub::DeviceScan::ExclusiveScan, scanScratch_.reserve(bytes), bytes, values, values,
              AddValues{}, T{}, count, gpu_.stream());
  }

  template <class T>
  class Reduction {
    static_assert(sizeof(T) <= largestPart);

   public:
    explicit Reduction(CudaBackend& backend)
        : backend_(backend), landing_(backend.borrowLanding()) {}
    ~Reduction() { backend_.landings_.push_back(std::move(landing_)); }

    template <class Function>
    void start(std::size_t count, const Function& function) {
      Gpu& gpu = backend_.gpu_;
      blocks_ = backend_.residentBlocks<reduceKernel<T, Function>>(count);
      gpu.launch(reduceKernel<T, Function>, blocks_, blockThreads, 0, count, function, parts());
      COMD_CUDA(cudaEventRecord, landing_.done.get(), gpu.stream());
    }

    T finish() const {
      backend_.gpu_.await(landing_.done);
      T total{};
      // Parts are emptied, so that a launch that did not run cannot pass for one that did.
      for (unsigned block = 0; block < blocks_; ++block)
        total.merge(std::exchange(parts()[block], T{}));
      return total;
    }

   private:
    T* parts() const { return static_cast<T*>(landing_.parts.get()); }

    CudaBackend& backend_;
    Landing landing_;
    unsigned blocks_ = 0;
  };

  static bool isOneThread() { return false; }
  COMD_SHARED static std::uint32_t atomicIncrement(std::uint32_t* counter) {
#ifdef __CUDA_ARCH__
    return atomicAdd(counter, 1U);
#else
    return (*counter)++;  // nvcc compiles the shared lambdas for the host too
#endif
  }

 private:
  static unsigned blocksFor(std::size_t count) { return (count + blockThreads - 1) / blockThreads; }

  /// As many as `count` items need, but no more than the GPU can hold at once.
  template <auto kernel>
  unsigned residentBlocks(std::size_t count) const {
    static const int each = [] {
      int blocks = 0;
      COMD_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, kernel, blockThreads, 0);
      return blocks;
    }();
    return std::clamp<std::size_t>(blocksFor(count), 1, std::size_t(each) * gpu_.processors());
  }

  std::size_t mostBlocks() const {
    return gpu_.processors() * gpu_.properties().maxThreadsPerMultiProcessor / blockThreads;
  }

  Landing borrowLanding() {
    if (landings_.empty()) return {makePinned(mostBlocks() * largestPart)};
    Landing landing = std::move(landings_.back());
    landings_.pop_back();
    return landing;
  }

  std::unique_ptr<PairEngine> makeSiteEngine(const Potential& potential, Precision precision);

  void* allocateRaw(std::size_t bytes) override {
    void* memory = nullptr;
    COMD_CUDA(cudaMalloc, &memory, bytes);
    return memory;
  }
  void releaseRaw(void* memory) noexcept override { const Owned<void*, cudaFree> freed(memory); }

  Gpu gpu_;
  std::string lists_;
  Buffer<std::byte> scanScratch_;
  std::vector<Landing> landings_;
  Pinned shortCopies_ = makePinned(longestShortCopy);
  StepBatch batch_;
  Buffer<std::byte> parts_;
  Buffer<unsigned> endedBlocks_;
  Pinned delivery_ = makePinned(2 * largestPart);
};

static_assert(Backend<CudaBackend>);

}  // namespace comd::cuda
