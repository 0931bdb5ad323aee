#include "kernel.cuh"

#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "engine/any_backend.hpp"
#include "support/errors.hpp"

namespace comd::cuda {
namespace {

/// Left for the kernels' own few static variables.
constexpr std::size_t staticSharedBytes = 256;

__global__ void onlyStamp(TimeStamp stamp) {
  awaitKernelBefore();
  bookTime(stamp);
}

void markRange(const char* name) { name != nullptr ? nvtxRangePushA(name) : nvtxRangePop(); }

bool isReady(cudaError_t status) {
  if (status != cudaErrorNotReady) check(status, "waiting for the GPU");
  return status == cudaSuccess;
}

std::string versionText(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace

bool isForked() noexcept {
  static const pid_t first = getpid();  // at the first look for a GPU
  return getpid() != first;
}

Stream makeStream() {
  cudaStream_t stream = nullptr;
  COMD_CUDA(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
  return Stream(stream);
}

Event makeEvent() {
  cudaEvent_t event = nullptr;
  COMD_CUDA(cudaEventCreateWithFlags, &event, cudaEventDisableTiming);
  return Event(event);
}

Pinned makePinned(std::size_t bytes) {
  void* memory = nullptr;
  COMD_CUDA(cudaMallocHost, &memory, bytes);
  return Pinned(memory);
}

Gpu::Gpu(int device, int sharedKib, Timers& timers) : device_(device), timers_(timers) {
  COMD_CUDA(cudaGetDeviceProperties, &properties_, device);
  const std::string name = properties_.name;
  cudaError_t status = cudaSetDevice(device);
  if (status != cudaSuccess) {
    throw InputError("the " + name + " cannot be used: " + cudaGetErrorString(status));
  }
  cudaFuncAttributes attributes{};
  status = cudaFuncGetAttributes(&attributes, onlyStamp);
  if (status != cudaSuccess) {
    throw InputError("this build cannot run on the " + name + " (" + cudaGetErrorString(status) +
                     "): build with -DCMAKE_CUDA_ARCHITECTURES=" +
                     std::to_string(10 * properties_.major + properties_.minor));
  }
  startsEarly_ = attributes.ptxVersion >= 90;
  int driver = 0;
  COMD_CUDA(cudaDriverGetVersion, &driver);
  constexpr int graphsHaveEarlyStarts = 12'030;  // CUDA 12.3
  startsEarlyInGraphs_ = startsEarly_ && std::min(driver, CUDART_VERSION) >= graphsHaveEarlyStarts;
  sharedBytes_ = properties_.sharedMemPerBlockOptin;
  if (sharedKib > 0) sharedBytes_ = std::min(sharedBytes_, std::size_t(sharedKib) * 1024);
  sharedBytes_ -= staticSharedBytes;

  stream_ = makeStream();
  void* counters = nullptr;
  COMD_CUDA(cudaMalloc, &counters, timerCount * sizeof(std::uint64_t));
  nanoseconds_.reset(counters);
  COMD_CUDA(cudaMemsetAsync, counters, 0, timerCount * sizeof(std::uint64_t), stream());
  timers.listener = markRange;
}

bool Gpu::makeCurrent() const noexcept {
  if (isForked()) return false;
  cudaSetDevice(device_);  // if the card has gone, the next checked call says so
  return true;
}

int Gpu::attribute(cudaDeviceAttr which) const {
  int value = 0;
  COMD_CUDA(cudaDeviceGetAttribute, &value, which, device_);
  return value;
}

Graph Gpu::record(const std::function<void()>& queue) {
  COMD_CUDA(cudaStreamBeginCapture, stream(), cudaStreamCaptureModeThreadLocal);
  recording_ = true;
  queue();
  recording_ = false;
  cudaGraph_t graph = nullptr;
  COMD_CUDA(cudaStreamEndCapture, stream(), &graph);
  return Graph(graph);
}

TimeStamp Gpu::nextStamp() {
  std::uint32_t open = timers_.open();
  for (int timer = 0; timer < timerCount; ++timer) {
    if (!timerKinds[timer].onBackend) open &= ~(1U << timer);
  }
  const std::uint32_t before = std::exchange(openAtLastLaunch_, open);
  return {static_cast<unsigned long long*>(nanoseconds_.get()), open & ~before, before & ~open};
}

void Gpu::allowSharedMemory(const void* kernel) {
  if (std::find(allowed_.begin(), allowed_.end(), kernel) != allowed_.end()) return;
  // The attribute is the process's, so it must suit simulations with another cap too.
  COMD_CUDA(cudaFuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
            static_cast<int>(properties_.sharedMemPerBlockOptin - staticSharedBytes));
  allowed_.push_back(kernel);
}

bool Gpu::emptiesWithin(cudaStream_t stream, double seconds) {
  const auto end = Timers::Clock::now() + std::chrono::duration<double>(seconds);
  while (!isReady(cudaStreamQuery(stream))) {
    if (watch_) watch_();
    if (Timers::Clock::now() > end) return false;
  }
  return true;
}

void Gpu::awaitRanks(const std::function<bool()>& done) {
  constexpr unsigned spinsPerWatch = 1024;
  unsigned spins = 0;
  ranks_->await([&] {
    if (watch_ && ++spins % spinsPerWatch == 0) watch_();
    return done();
  });
}

void Gpu::await(const std::function<bool()>& done) {
  constexpr unsigned spinsPerQuery = 256;  // a query is slow, and only finds errors
  unsigned spins = 0;
  const auto isOver = [&] {
    return done() || (++spins % spinsPerQuery == 0 && isReady(cudaStreamQuery(stream_.get())));
  };
  if (ranks_) return awaitRanks(isOver);
  while (!isOver()) {
  }
}

void Gpu::await(const Event& event) {
  if (!ranks_) return COMD_CUDA(cudaEventSynchronize, event.get());
  awaitRanks([&] { return isReady(cudaEventQuery(event.get())); });
}

void Gpu::synchronize() {
  if (!ranks_) return COMD_CUDA(cudaStreamSynchronize, stream_.get());
  awaitRanks([&] { return isReady(cudaStreamQuery(stream_.get())); });
}

void Gpu::settle() {
  launch(onlyStamp, 1, 1, 0);
  std::array<std::uint64_t, timerCount> nanoseconds{};
  COMD_CUDA(cudaMemcpyAsync, nanoseconds.data(), nanoseconds_.get(), sizeof nanoseconds,
            cudaMemcpyDeviceToHost, stream());
  COMD_CUDA(cudaStreamSynchronize, stream());
  for (int timer = 0; timer < timerCount; ++timer) {
    if (timerKinds[timer].onBackend)
      timers_.seconds[timer] = 1e-9 * static_cast<double>(nanoseconds[timer]);
  }
}

}  // namespace comd::cuda

comd::GpuCount comd::countGpus() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    return {0, "no NVIDIA driver is installed"};
  if (cuda::isForked()) return {0, forkedFromGpu};
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    return {0, "the NVIDIA driver is too old: it runs CUDA " + cuda::versionText(driver) +
                   ", and this build needs " + cuda::versionText(CUDART_VERSION)};
  }
  if (status != cudaSuccess) return {0, cudaGetErrorString(status)};
  return {count, count > 0 ? "" : "no GPU was found"};
}
