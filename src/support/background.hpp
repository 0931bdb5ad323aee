// A thread that works through tasks in their order. It is started once, since starting one can take
// longer than a hundred steps of a small job.
#pragma once

#include <omp.h>
#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

namespace comd {

template <class Result>
class Background {
 public:
  Background() = default;
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background() { disownIfForked(); }

  std::future<Result> submit(std::packaged_task<Result()> task) {
    disownIfForked();
    if (!worker_) worker_ = std::make_unique<Worker>();
    std::future<Result> result = task.get_future();
    {
      const std::lock_guard lock(worker_->mutex);
      worker_->tasks.push_back(std::move(task));
    }
    worker_->wake.notify_one();
    return result;
  }

 private:
  struct Worker {
    pid_t process = getpid();
    std::mutex mutex;
    std::condition_variable_any wake;
    std::deque<std::packaged_task<Result()>> tasks;
    std::jthread thread{[this](const std::stop_token& stop) { work(stop); }};

    void work(const std::stop_token& stop) {
      omp_set_num_threads(1);  // the other cores are busy
      std::unique_lock lock(mutex);
      while (wake.wait(lock, stop, [&] { return !tasks.empty(); })) {
        std::packaged_task<Result()> task = std::move(tasks.front());
        tasks.pop_front();
        lock.unlock();
        task();
        lock.lock();
      }
    }
  };

  /// A forked child lacks the thread, and would wait for it for ever.
  void disownIfForked() {
    if (worker_ && worker_->process != getpid()) static_cast<void>(worker_.release());
  }

  std::unique_ptr<Worker> worker_ = std::make_unique<Worker>();
};

}  // namespace comd
