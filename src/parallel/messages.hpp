// A fixed set of messages that is sent over and over: MPI's persistent requests.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "parallel/communicator.hpp"

namespace comd {

/// A run of bytes in a buffer, and the rank at its other end.
struct Message {
  int peer;
  std::size_t offset, bytes;
};

class MessageSet {
 public:
  /// Messages between two ranks are matched in the order they are listed. Sets that may be under
  /// way at the same time need different channels.
  MessageSet(const Communicator& ranks, int channel, const void* outgoing,
             const std::vector<Message>& sends, void* incoming,
             const std::vector<Message>& receives);
  ~MessageSet();
  MessageSet(const MessageSet&) = delete;
  MessageSet& operator=(const MessageSet&) = delete;

  using Arrival = std::function<void(std::size_t receive)>;

  void startReceives();
  void startSend(std::size_t send);
  /// The receives, and then every send.
  void startAll();
  /// Reports the receives that have completed since the last call.
  void poll(const Arrival& arrived);
  /// Reports the rest, and waits for the sends.
  void finish(const Arrival& arrived);

 private:
  struct Requests;
  std::unique_ptr<Requests> requests_;
};

/// Sends each of `peers` its item, and returns theirs. They must all call this too.
template <class T>
std::vector<T> trade(const Communicator& ranks, const std::vector<int>& peers,
                     const std::vector<T>& items) {
  std::vector<Message> messages;
  for (const int peer : peers) messages.push_back({peer, messages.size() * sizeof(T), sizeof(T)});
  std::vector<T> theirs(peers.size());
  MessageSet set(ranks, 0, items.data(), messages, theirs.data(), messages);
  set.startAll();
  set.finish([](std::size_t /*receive*/) {});
  return theirs;
}

}  // namespace comd
