#pragma once

#include <utility>

#include "parallel/communicator.hpp"
#include "support/threads.hpp"

namespace comd {

/// Lists of items, by the rank that they go to.
template <class T>
using Outbox = std::map<int, std::vector<T>>;

/// Threads call `address(item, outbox)` for each of `items`. Returns what all ranks sent here.
template <class T, class Item, class Address>
std::vector<T> deliver(const Communicator& ranks, const std::vector<Item>& items,
                       const Address& address) {
  std::vector<Outbox<T>> parts(freeThreads());
  onEachThread([&](Share share) {
    const std::size_t end = share.end(items.size());
    for (std::size_t i = share.first(items.size()); i < end; ++i)
      address(items[i], parts[share.index]);
  });
  Outbox<T> outbox = std::move(parts[0]);
  for (std::size_t k = 1; k < parts.size(); ++k) {
    for (const auto& [rank, list] : std::exchange(parts[k], {})) {
      outbox[rank].insert(outbox[rank].end(), list.begin(), list.end());
    }
  }
  return ranks.route(outbox);
}

}  // namespace comd
