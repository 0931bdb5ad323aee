// A thread that works through tasks in their order. It is started once, since starting one can take
// longer than a hundred steps of a small job.
#pragma once

#include <omp.h>

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

namespace comd {

template <class Result>
class Background {
 public:
  std::future<Result> submit(std::packaged_task<Result()> task) {
    std::future<Result> result = task.get_future();
    {
      const std::lock_guard lock(mutex_);
      tasks_.push_back(std::move(task));
    }
    wake_.notify_one();
    return result;
  }

 private:
  void work(const std::stop_token& stop) {
    omp_set_num_threads(1);  // the other cores are busy
    std::unique_lock lock(mutex_);
    while (wake_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
      std::packaged_task<Result()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::packaged_task<Result()>> tasks_;
  std::jthread thread_{[this](const std::stop_token& stop) { work(stop); }};
};

}  // namespace comd
