// Work for all of a rank's threads, in the host code that both back ends share.
#pragma once

#include <omp.h>

#include <algorithm>
#include <exception>
#include <future>
#include <vector>

#include "support/share.hpp"

namespace comd {

inline std::size_t freeThreads() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

/// Calls `work(share)` with a share for each thread, and then throws what the first of them threw.
template <class Work>
void onEachThread(const Work& work) {
  const std::size_t threads = freeThreads();
  std::vector<std::exception_ptr> errors(threads);
#pragma omp parallel for if (threads > 1)
  for (std::size_t thread = 0; thread < threads; ++thread) {
    try {
      work(Share{thread, threads});
    } catch (...) {
      errors[thread] = std::current_exception();
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

/// Likewise, for work beside the steps. A second team of OpenMP threads would slow the first for
/// good.
template <class Work>
void onNewThreads(std::size_t threads, const Work& work) {
  std::vector<std::future<void>> others;
  for (std::size_t thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async, work, Share{thread, threads}));
  work(Share{0, others.size() + 1});
  for (std::future<void>& other : others) other.get();
}

/// Each thread sorts a part, and parts are merged in pairs.
template <class T, class Key>
void sortOnAllThreads(std::vector<T>& items, const Key& keyOf) {
  const std::size_t parts = freeThreads();
  const auto at = [&](std::size_t part) {
    return items.begin() + Share{std::min(part, parts), parts}.first(items.size());
  };
  const auto before = [&](const T& a, const T& b) { return keyOf(a) < keyOf(b); };
  onEachThread([&](Share part) { std::sort(at(part.index), at(part.index + 1), before); });
  for (std::size_t width = 1; width < parts; width *= 2) {
#pragma omp parallel for
    for (std::size_t part = 0; part < parts; part += 2 * width) {
      std::inplace_merge(at(part), at(part + width), at(part + 2 * width), before);
    }
  }
}

}  // namespace comd
