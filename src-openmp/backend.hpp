// The OpenMP back end: host memory, and the primitives as parallel loops.
#pragma once

#include <omp.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "backend/backend.hpp"
#include "engine/any_backend.hpp"
#include "halo_transport.hpp"
#include "pair_engine.hpp"
#include "parallel/node.hpp"
#include "support/errors.hpp"
#include "support/share.hpp"

namespace comd::openmp {

/// Calls `work(thread, first, end)` on each thread, for its share of `count` items. A thread gets
/// the same share of an array every time, so it works on memory that it touched first.
template <class Work>
void inShares(std::size_t count, const Work& work, std::size_t tooFew = 256) {
#pragma omp parallel if (count > tooFew)
  {
    const Share share{static_cast<std::uint64_t>(omp_get_thread_num()),
                      static_cast<std::uint64_t>(omp_get_num_threads())};
    work(share.index, share.first(count), share.end(count));
  }
}

template <class T, class Function>
T reduceRange(std::size_t first, std::size_t end, Function function) {
  T part{};
  for (std::size_t i = first; i < end; ++i) function(i, part);
  return part;
}

#ifdef __x86_64__
template <class T, class Function>
__attribute__((target("avx2,fma,bmi2"), flatten)) T reduceRangeAvx2(std::size_t first,
                                                                    std::size_t end,
                                                                    const Function& function) {
  return reduceRange<T>(first, end, function);
}
template <class T, class Function>
__attribute__((target("avx512vl,avx512bw,avx512dq,fma,bmi2"), flatten)) T reduceRangeAvx512(
    std::size_t first, std::size_t end, const Function& function) {
  return reduceRange<T>(first, end, function);
}
#endif

/// The same, with the instructions that `kernels` use.
template <class T, class Function>
T reduceRangeLike([[maybe_unused]] const Kernels& kernels, std::size_t first, std::size_t end,
                  const Function& function) {
#ifdef __x86_64__
  if (&kernels == &avx512::kernels) return reduceRangeAvx512<T>(first, end, function);
  if (&kernels == &avx2::kernels) return reduceRangeAvx2<T>(first, end, function);
#endif
  return reduceRange<T>(first, end, function);
}

class OpenmpBackend final : public AnyBackend {
 public:
  static constexpr unsigned rowLanes = 1;
  static constexpr std::size_t runLength = 64;

  explicit OpenmpBackend(KernelChoice choice) : choice_(std::move(choice)) {}

  std::string name() const override { return "openmp"; }
  std::string hardware() const override {
    return processorName() + ", " + choice_.name() + " kernels";
  }
  std::uint64_t availableBytes() const override { return availableHostMemory(); }
  ListMemory listMemory() const override { return {1.3}; }  // half lists of 16-bit slots
  double auditCost() const override { return 600; }

  void copy(void* to, const void* from, std::size_t bytes) override {
    inShares(bytes / page + (bytes > 0 ? 1 : 0),
             [&](std::size_t, std::size_t first, std::size_t end) {
               if (first == end) return;
               std::memcpy(static_cast<std::byte*>(to) + first * page,
                           static_cast<const std::byte*>(from) + first * page,
                           std::min(end * page, bytes) - first * page);
             });
  }
  void zero(void* memory, std::size_t bytes) override {
    inShares(bytes, [&](std::size_t, std::size_t first, std::size_t end) {
      std::fill_n(static_cast<std::byte*>(memory) + first, end - first, std::byte{});
    });
  }

  std::vector<std::string> haloTransports(const Communicator& /*ranks*/) const override {
    return {"mpi"};
  }
  std::unique_ptr<HaloTransport> makeHaloTransport(const std::string& name,
                                                   const Communicator& ranks) override {
    // The atoms are in host memory already, so staging is plain MPI.
    if (name != "mpi" && name != "staged") throw InputError("only the CUDA back end has it");
    return std::make_unique<MpiTransport>(*this, ranks);
  }
  std::unique_ptr<PairEngine> makePairEngine(const Potential& potential,
                                             Precision precision) override {
    if (potential.hasSiteEnergies()) return makeSiteEngine(potential, precision);
    return makeThreadedEngine(*this, choice_, potential, precision);
  }
  std::unique_ptr<Dynamics> makeDynamics(const RunSetup& setup, HaloTransport* transport) override;

  template <class Function>
  void forEach(std::size_t count, const Function& function) {
    inShares(count, [&](std::size_t, std::size_t first, std::size_t end) {
      const Function local = function;  // its captures can then stay in registers
      for (std::size_t i = first; i < end; ++i) local(i);
    });
  }

  template <class T>
  void exclusiveScan(T* values, std::size_t count) {
    std::vector<T> totals(omp_get_max_threads());
    inShares(count, [&](std::size_t thread, std::size_t first, std::size_t end) {
      totals[thread] = std::accumulate(values + first, values + end, T{});
#pragma omp barrier
      T sum = std::accumulate(totals.data(), totals.data() + thread, T{});
      for (std::size_t i = first; i < end; ++i) sum = sum + std::exchange(values[i], sum);
    });
  }

  template <class T>
  class Reduction {
   public:
    explicit Reduction(OpenmpBackend& backend) : choice_(backend.choice_) {}

    template <class Function>
    void start(std::size_t count, const Function& function) {
      parts_.assign(omp_get_max_threads(), T{});
      inShares(
          count,
          [&](std::size_t thread, std::size_t first, std::size_t end) {
            parts_[thread] = reduceRangeLike<T>(choice_.kernels(), first, end, function);
          },
          256 / runLength);
    }
    T finish() const {
      T total{};
      for (const T& part : parts_) total.merge(part);
      return total;
    }

   private:
    const KernelChoice& choice_;
    std::vector<T> parts_;
  };

  static bool isOneThread() { return omp_get_max_threads() == 1; }
  // NOLINTNEXTLINE(readability-non-const-parameter): written through the atomic_ref
  static std::uint32_t atomicIncrement(std::uint32_t* counter) {
    return std::atomic_ref(*counter).fetch_add(1, std::memory_order_relaxed);
  }

 private:
  static constexpr std::size_t page = 4096;
  static constexpr std::align_val_t cacheLine{64};

  std::unique_ptr<PairEngine> makeSiteEngine(const Potential& potential, Precision precision);

  void* allocateRaw(std::size_t bytes) override { return ::operator new(bytes, cacheLine); }
  void releaseRaw(void* memory) noexcept override { ::operator delete(memory, cacheLine); }

  KernelChoice choice_;
};

static_assert(Backend<OpenmpBackend>);

}  // namespace comd::openmp
