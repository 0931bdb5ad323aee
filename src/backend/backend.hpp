// What a back end supplies. Its concrete class also has these templates, in which the shared
// algorithms of domain/ and timestep.hpp are written:
//
//   forEach(count, f)                calls f(i) for each i, in any order
//   exclusiveScan(values, count)     in place
//   Reduction<T>(backend)            start(count, f) calls f(i, T&) for each i and may return at
//                                    once; finish() returns the merge of all the T
//   rowLanes                         how many calls of a forEach should share a short run of items
//   runLength                        how many neighbouring atoms one call should integrate
//   static claim(counter)            atomically adds one, and returns what was there
//
// Work runs in the order in which it is asked for, possibly after the call has returned.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "parallel/messages.hpp"
#include "physics/potential.hpp"
#include "support/timers.hpp"

namespace comd {

class PairEngine;
class Simulation;
struct SimulationSetup;

/// The two buffers of the halo exchange, as kernels see them and as MPI does.
class Mailbox {
 public:
  struct Buffers {
    double* outgoing = nullptr;
    double* incoming = nullptr;
  };

  virtual ~Mailbox() = default;
  virtual void reserve(std::size_t outgoingNumbers, std::size_t incomingNumbers) = 0;

  /// Once the packing kernel has run, brings each message to where MPI will read it.
  virtual void post(const std::vector<Message>& /*sends*/) {}
  /// Returns when MPI may use both buffers for the first `count` messages.
  virtual void awaitPosted(std::size_t /*count*/) {}
  /// Brings a received message to where kernels will read it.
  virtual void deliver(const Message& /*received*/) {}
  /// Makes later kernels wait for the deliveries.
  virtual void sealDeliveries() {}

  Buffers forKernels, forMpi;
  /// Whether messages can leave as soon as the packing call returns.
  bool immediate = true;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string name() const = 0;
  /// The processor or card, and the kernels chosen for it.
  virtual std::string device() const = 0;
  virtual std::uint64_t availableBytes() const = 0;
  /// List memory for each neighbour that an atom has on average.
  virtual double bytesPerNeighbor() const = 0;

  void* allocate(std::size_t bytes) {
    void* memory = allocateRaw(bytes);
    const std::lock_guard lock(counting_);
    heldBytes_ += bytes;
    if (heldBytes_ > peakBytes_) peakBytes_ = heldBytes_;
    return memory;
  }
  void release(void* memory, std::size_t bytes) noexcept {
    releaseRaw(memory);
    const std::lock_guard lock(counting_);
    heldBytes_ -= bytes;
  }
  std::uint64_t peakBytes() const { return peakBytes_; }
  /// In any direction. Host memory is done with, or filled, when this returns.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void zero(void* memory, std::size_t bytes) = 0;

  /// Waits for all work so far, and brings the timers up to date.
  virtual void settle() {}

  virtual std::unique_ptr<Mailbox> makeMailbox() = 0;
  virtual std::unique_ptr<PairEngine> makeEngine(const Potential& potential,
                                                 Precision precision) = 0;
  /// Creates the atoms, and computes the first forces.
  virtual std::unique_ptr<Simulation> simulate(const SimulationSetup& setup,
                                               std::unique_ptr<PairEngine> engine) = 0;

  Timers timers;

 protected:
  virtual void* allocateRaw(std::size_t bytes) = 0;
  virtual void releaseRaw(void* memory) noexcept = 0;

 private:
  std::mutex counting_;  // threads allocate their own lists
  std::uint64_t heldBytes_ = 0;
  std::uint64_t peakBytes_ = 0;
};

// The back ends' own folders define these.

/// The SIMD targets that this processor can run, best first.
std::vector<std::string> simdTargets();
/// Throws InputError if the processor lacks `simd`, which may be "auto".
std::unique_ptr<Backend> openOpenmpBackend(const std::string& simd);

struct GpuCount {
  int count = 0;
  std::string whyNone;
};
GpuCount countGpus();
/// Non-negative, and the same for one card in every process, whichever cards each may see.
int gpuIdentity(int device);

struct GpuSettings {
  int device = 0;
  bool awareMpi = false;  // hand MPI the GPU's own buffers
  int sharedKib = 0;      // the most shared memory that a block may use; 0 for all there is
};
/// Throws InputError if this build cannot run on the card.
std::unique_ptr<Backend> openCudaBackend(const GpuSettings& settings);

}  // namespace comd
