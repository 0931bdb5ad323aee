// A group of ranks. Only the files in mpi/ call MPI, and they check every call. A build without
// MPI has serial/ in their place, in which every group is one rank.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "support/share.hpp"

namespace comd {

/// Starts and ends MPI, unless the caller has started it.
class MpiRuntime {
 public:
  MpiRuntime();
  ~MpiRuntime();
  MpiRuntime(const MpiRuntime&) = delete;
  MpiRuntime& operator=(const MpiRuntime&) = delete;

  /// Whether the library says that it can send from GPU memory.
  static bool readsGpuMemory();
  /// A caller that has started MPI may end it while a simulation is still alive.
  static bool hasEnded();
  /// Ends every rank of the job.
  [[noreturn]] static void abort(int status);

 private:
  bool started_ = false;  // by this object
};

/// Copies share one group, which the last of them frees. In a group of one rank, merges, sums,
/// broadcasts and gathers make no MPI call, so any thread may use them.
class Communicator {
 public:
  struct Handle;
  struct Request;

  static Communicator world();
  /// A copy of a caller's own group, given as MPI_Comm_c2f has it.
  static Communicator fromFortran(int handle);
  /// The ranks that share this one's memory.
  Communicator node() const;
  /// The ranks that pass the same `group`. Their messages cannot meet those of any other group.
  Communicator split(int group) const;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool isRoot() const { return rank_ == 0; }
  Share share() const {
    return {static_cast<std::uint64_t>(rank_), static_cast<std::uint64_t>(size_)};
  }
  const Handle& handle() const { return *handle_; }

  /// A merge over all ranks that goes on in the background. The value must stay where it is.
  class PendingMerge {
   public:
    void wait();

   private:
    friend class Communicator;
    std::shared_ptr<Request> request_;
  };

  /// Merges `value` with every other rank's by `Combine{}(into, from)`.
  template <class T, class Combine>
  PendingMerge startReduction(T& value, Combine /*stateless*/) const {
    static_assert(std::is_trivially_copyable_v<T>);
    return startMerge(&value, sizeof(T), [](void* into, const void* from) {
      T sum, part;  // MPI's buffers need not be aligned
      std::memcpy(static_cast<void*>(&sum), into, sizeof(T));
      std::memcpy(static_cast<void*>(&part), from, sizeof(T));
      Combine{}(sum, part);
      std::memcpy(into, &sum, sizeof(T));
    });
  }
  template <class T>
  PendingMerge startMerge(T& value) const {
    return startReduction(value, [](T& into, const T& from) { into.merge(from); });
  }

  template <class T, class Combine>
  T reduced(T value, Combine combine) const {
    startReduction(value, combine).wait();
    return value;
  }
  template <class T>
  T merged(T value) const {
    startMerge(value).wait();
    return value;
  }
  template <class T>
  T sum(T value) const {
    return reduced(value, [](T& into, const T& from) { into += from; });
  }
  template <class T>
  T max(T value) const {
    return reduced(value, [](T& into, const T& from) { into = into < from ? from : into; });
  }
  template <class T>
  T min(T value) const {
    return reduced(value, [](T& into, const T& from) { into = from < into ? from : into; });
  }

  /// Element by element.
  void sumInPlace(std::span<int> values) const;
  /// Likewise; these sums wrap.
  void sumInPlace(std::span<std::uint64_t> values) const;
  /// The sum over the ranks before this one.
  std::uint64_t sumBefore(std::uint64_t value) const;
  void broadcast(std::string& text, int root = 0) const;
  /// Every rank's items, in rank order. They must be few.
  template <class T>
  std::vector<T> gathered(std::span<const T> items) const {
    const std::vector<std::byte> bytes = gatherBytes(std::as_bytes(items));
    std::vector<T> all(bytes.size() / sizeof(T));
    if (!all.empty()) std::memcpy(static_cast<void*>(all.data()), bytes.data(), bytes.size());
    return all;
  }
  /// The text of the lowest rank that has one.
  std::string firstNonEmpty(std::string text) const;
  void barrier() const;
  /// Like `max`, but a rank that comes early sleeps and leaves its core to others.
  int maxAsleep(int value) const;

  /// Sends each list to the rank it is filed under, and returns what came here, in no particular
  /// order. No rank needs to know who will write to it, and nothing grows with the rank count.
  template <class T>
  std::vector<T> route(const std::map<int, std::vector<T>>& outgoing) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::map<int, std::span<const std::byte>> bytes;
    for (const auto& [rank, items] : outgoing) bytes[rank] = std::as_bytes(std::span(items));
    std::vector<T> incoming;
    routeBytes(bytes, sizeof(T), [&](std::size_t count) -> void* {
      incoming.resize(incoming.size() + count);
      return &incoming[incoming.size() - count];
    });
    return incoming;
  }

  /// Spins until `done()`. Every call that waits for other ranks does so in here.
  void await(const std::function<bool()>& done) const;

  /// While one of these lives, this thread does `chore` again and again as it waits in any group.
  class WhileWaiting {
   public:
    explicit WhileWaiting(std::function<void()> chore);
    ~WhileWaiting();
    WhileWaiting(const WhileWaiting&) = delete;
    WhileWaiting& operator=(const WhileWaiting&) = delete;

    /// A chore that waits itself is not called again meanwhile.
    static void doChore();
  };

  /// While one of these lives, an `await` that takes longer than `seconds` throws
  /// std::runtime_error, on the rank that can name the stuck one. All ranks make theirs together.
  class TimeLimit {
   public:
    /// 0 means no limit.
    TimeLimit(const Communicator& ranks, double seconds);
    ~TimeLimit();
    TimeLimit(const TimeLimit&) = delete;
    TimeLimit& operator=(const TimeLimit&) = delete;

   private:
    std::shared_ptr<Handle> handle_;
  };

  /// Runs `work`, which must not communicate. If it throws InputError on any rank, all ranks throw
  /// that error.
  void collectively(const std::function<void()>& work) const;

 private:
  using Merge = void (*)(void* into, const void* from);

  explicit Communicator(std::shared_ptr<Handle> handle);
  PendingMerge startMerge(void* value, std::size_t bytes, Merge merge) const;
  std::vector<std::byte> gatherBytes(std::span<const std::byte> bytes) const;
  void routeBytes(const std::map<int, std::span<const std::byte>>& outgoing, std::size_t itemBytes,
                  const std::function<void*(std::size_t)>& makeRoom) const;

  std::shared_ptr<Handle> handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace comd
