// Faults in CUDA and NCCL. The linker sends the back end's calls here, and COMD_GPU_FAULT chooses:
//
//   lost-peer-writes   another rank's memory seems to be mapped, but what is written never arrives
//   old-driver         it runs CUDA 12.2, whose graphs cannot hold a kernel that starts early
//   nccl-no-connect    rank 0 fails in its first exchange, and leaves the others waiting
//   nccl-lost          NCCL reports a lost connection in the background, from step 50 on
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <string_view>

#include "faults/saboteur.hpp"

namespace {

bool has(std::string_view fault) {
  const char* chosen = std::getenv("COMD_GPU_FAULT");
  return chosen != nullptr && fault == chosen;
}

// From nccl.h.
constexpr int ncclSuccess = 0, ncclUnhandledCudaError = 1, ncclRemoteError = 6;
int (*realGroupEnd)();
int (*realAsyncError)(void*, int*);

int doNothing() { return ncclSuccess; }

int failToConnect() {
  realGroupEnd();
  return ncclUnhandledCudaError;
}

int loseConnection(void* group, int* state) {
  const int status = realAsyncError(group, state);
  if (comd::stepOfMessages() >= 50) *state = ncclRemoteError;
  return status;
}

}  // namespace

#define COMD_WRAP(Result, name, ...)                    \
  Result real_##name(__VA_ARGS__) asm("__real_" #name); \
  Result wrap_##name(__VA_ARGS__) asm("__wrap_" #name); \
  Result wrap_##name(__VA_ARGS__)

COMD_WRAP(cudaError_t, cudaIpcOpenMemHandle, void** memory, cudaIpcMemHandle_t handle,
          unsigned flags) {
  if (has("lost-peer-writes")) return cudaMalloc(memory, 1 << 24);
  return real_cudaIpcOpenMemHandle(memory, handle, flags);
}

COMD_WRAP(cudaError_t, cudaDriverGetVersion, int* version) {
  const cudaError_t status = real_cudaDriverGetVersion(version);
  if (has("old-driver")) *version = 12'020;
  return status;
}

COMD_WRAP(cudaError_t, cudaLaunchKernelExC, const cudaLaunchConfig_t* launch, const void* kernel,
          void** arguments) {
  if (has("old-driver")) {
    cudaStreamCaptureStatus capture{};
    cudaStreamIsCapturing(launch->stream, &capture);
    if (capture == cudaStreamCaptureStatusActive) {
      if (launch->numAttrs > 0) return cudaErrorStreamCaptureUnsupported;
      comd::announce({"old-driver"}, comd::stepOfMessages());
    }
  }
  return real_cudaLaunchKernelExC(launch, kernel, arguments);
}

COMD_WRAP(void*, dlsym, void* library, const char* symbol) {
  void* found = real_dlsym(library, symbol);
  const std::string_view name = symbol;
  if (!name.starts_with("nccl")) return found;
  if (has("nccl-lost") && name == "ncclCommGetAsyncError") {
    realAsyncError = reinterpret_cast<decltype(realAsyncError)>(found);
    return reinterpret_cast<void*>(loseConnection);
  }
  if (!has("nccl-no-connect") || !comd::Communicator::world().isRoot()) return found;
  if (name == "ncclSend" || name == "ncclRecv" || name == "ncclAllGather")
    return reinterpret_cast<void*>(doNothing);
  if (name != "ncclGroupEnd") return found;
  realGroupEnd = reinterpret_cast<decltype(realGroupEnd)>(found);
  return reinterpret_cast<void*>(failToConnect);
}
