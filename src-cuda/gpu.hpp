// One GPU: checked calls, its stream of kernels, and timing that costs nothing.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "parallel/communicator.hpp"
#include "support/timers.hpp"

namespace comd::cuda {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears it, or CUB would report it again in a later simulation
  throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(status));
}

#define COMD_CUDA(function, ...) ::comd::cuda::check(function(__VA_ARGS__), #function)

/// A forked child has its parent's handles, but CUDA forbids it to use them.
bool isForked() noexcept;

/// A destructor cannot report an error. If it matters, the next checked call meets it too.
template <class Handle, auto Destroy>
struct Destroyer {
  void operator()(Handle handle) const noexcept {
    if (!isForked() && Destroy(handle) != cudaSuccess) cudaGetLastError();  // which clears it
  }
};
template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle, Destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using Graph = Owned<cudaGraph_t, cudaGraphDestroy>;
/// Host memory that kernels and copy engines reach directly.
using Pinned = Owned<void*, cudaFreeHost>;

Stream makeStream();
Event makeEvent();
Pinned makePinned(std::size_t bytes);

/// The host runs ahead of the GPU, so its clock says nothing about kernels, and events between them
/// would slow small boxes. Instead each kernel's first thread reads the GPU's clock, and books it
/// to the timers that have opened or closed since the last launch.
struct TimeStamp {
  unsigned long long* nanoseconds;  // by timer
  std::uint32_t opened, closed;
};

class Gpu {
 public:
  /// Throws InputError if this build has no code for the card.
  Gpu(int device, int sharedKib, Timers& timers);

  bool makeCurrent() const noexcept;
  int attribute(cudaDeviceAttr which) const;

  /// For queueing anything but the kernels of `launch`.
  cudaStream_t stream() {
    afterKernel_ = false;
    return stream_.get();
  }
  /// After a library has queued a kernel, so that the next of `launch` may start early behind it.
  void followKernel() { afterKernel_ = true; }
  const cudaDeviceProp& properties() const { return properties_; }
  int processors() const { return properties_.multiProcessorCount; }
  /// The dynamic shared memory that one block may use.
  std::size_t sharedBytes() const { return sharedBytes_; }

  /// A kernel's first parameter is its TimeStamp.
  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(TimeStamp, Parameters...), unsigned blocks, unsigned threads,
              std::size_t sharedBytes, const Arguments&... arguments) {
    if (sharedBytes > 0) allowSharedMemory(reinterpret_cast<const void*>(kernel));
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const bool overlaps =
        std::exchange(afterKernel_, true) && (recording_ ? startsEarlyInGraphs_ : startsEarly_);
    const cudaLaunchConfig_t configuration{blocks,        threads, sharedBytes,
                                           stream_.get(), &early,  overlaps ? 1U : 0U};
    COMD_CUDA(cudaLaunchKernelEx, &configuration, kernel, nextStamp(), arguments...);
  }

  /// The graph of all that `queue` asks of the stream, none of which runs.
  Graph record(const std::function<void()>& queue);

  /// From now on the stream may wait for these ranks, so the host's waits keep their time limit.
  /// They call `watch` now and then, which may throw.
  void mayWaitFor(const Communicator& ranks, std::function<void()> watch = {}) {
    ranks_ = ranks;
    watch_ = std::move(watch);
  }
  /// Whether a stream runs empty in that time.
  bool emptiesWithin(cudaStream_t stream, double seconds);
  /// Until `done()`, or until the stream has nothing left to do.
  void await(const std::function<bool()>& done);
  void await(const Event& event);
  void synchronize();

  /// Waits for all kernels, and writes their times into the timers.
  void settle();

 private:
  TimeStamp nextStamp();
  void awaitRanks(const std::function<bool()>& done);
  void allowSharedMemory(const void* kernel);

  int device_;
  Timers& timers_;
  cudaDeviceProp properties_{};
  std::size_t sharedBytes_ = 0;
  bool startsEarly_ = false;  // whether the kernels were compiled to wait for each other
  bool afterKernel_ = false;  // the last thing queued is one
  bool startsEarlyInGraphs_ = false, recording_ = false;
  std::optional<Communicator> ranks_;
  std::function<void()> watch_;
  Stream stream_;
  Owned<void*, cudaFree> nanoseconds_;
  std::uint32_t openAtLastLaunch_ = 0;
  std::vector<const void*> allowed_;
};

}  // namespace comd::cuda
