// CoMD's named timers. Scopes nest, and each timer includes those inside it.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>

namespace comd {

enum class Timer {
  total,
  loop,
  timestep,
  position,
  velocity,
  redistribute,
  atomHalo,
  neighborList,
  force,
  eamHalo,
  commHalo,
  commReduce
};

struct TimerKind {
  const char* name;
  int depth;       // in the printed tables
  bool onBackend;  // a back end that works behind the host's back keeps this one's time itself
};

inline constexpr std::array<TimerKind, 12> timerKinds{{{"total", 0, false},
                                                       {"loop", 0, false},
                                                       {"timestep", 0, false},
                                                       {"position", 1, true},
                                                       {"velocity", 1, true},
                                                       {"redistribute", 1, true},
                                                       {"atomHalo", 2, true},
                                                       {"neighborList", 2, true},
                                                       {"force", 1, true},
                                                       {"eamHalo", 2, true},
                                                       {"commHalo", 0, false},
                                                       {"commReduce", 0, false}}};
inline constexpr int timerCount = timerKinds.size();

class Timers {
 public:
  using Clock = std::chrono::steady_clock;
  /// Told of each scope as it opens (with its name) and closes (with null), for a profiler.
  using Listener = void (*)(const char* name);

  class Scope {
   public:
    Scope(Timers& timers, Timer timer) : timers_(timers), index_(static_cast<int>(timer)) {
      timers_.open_ |= 1U << index_;
      if (timers_.listener) timers_.listener(timerKinds[index_].name);
    }
    ~Scope() {
      timers_.seconds[index_] += elapsed();
      timers_.open_ &= ~(1U << index_);
      if (timers_.listener) timers_.listener(nullptr);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

   private:
    Timers& timers_;
    int index_;
    Clock::time_point start_ = Clock::now();
  };

  [[nodiscard]] Scope time(Timer timer) {
    count(timer);
    return resume(timer);
  }
  /// For work that comes in pieces: count it once, and resume the timer for each piece.
  void count(Timer timer) { calls[static_cast<int>(timer)] += 1; }
  [[nodiscard]] Scope resume(Timer timer) { return {*this, timer}; }
  void clear(Timer timer) {
    seconds[static_cast<int>(timer)] = 0;
    calls[static_cast<int>(timer)] = 0;
  }
  /// One bit for each timer that is running.
  std::uint32_t open() const { return open_; }
  double operator[](Timer timer) const { return seconds[static_cast<int>(timer)]; }

  std::array<double, timerCount> seconds{};
  std::array<std::int64_t, timerCount> calls{};
  Listener listener = nullptr;

 private:
  std::uint32_t open_ = 0;
};

}  // namespace comd
