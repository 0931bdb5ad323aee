// Stands in for mpi/ in a build without MPI. Every group has one rank, so a sum over the ranks is
// that rank's value, and a message is a copy.
#include <cstdlib>

#include "parallel/communicator.hpp"
#include "parallel/file_handle.hpp"
#include "parallel/messages.hpp"

namespace comd {

MpiRuntime::MpiRuntime() = default;
MpiRuntime::~MpiRuntime() { static_cast<void>(started_); }  // there is nothing to end
bool MpiRuntime::readsGpuMemory() { return false; }
bool MpiRuntime::hasEnded() { return false; }
void MpiRuntime::abort(int status) { std::_Exit(status); }

Communicator::Communicator(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}
Communicator Communicator::world() { return Communicator(nullptr); }
Communicator Communicator::fromFortran(int /*handle*/) { return world(); }
Communicator Communicator::node() const { return *this; }
Communicator Communicator::split(int /*group*/) const { return *this; }

Communicator::PendingMerge Communicator::startMerge(void* /*value*/, std::size_t /*bytes*/,
                                                    Merge /*merge*/) const {
  return {};
}
void Communicator::PendingMerge::wait() {}
void Communicator::sumInPlace(std::span<int> /*values*/) const {}
void Communicator::sumInPlace(std::span<std::uint64_t> /*values*/) const {}
std::uint64_t Communicator::sumBefore(std::uint64_t /*value*/) const { return 0; }
void Communicator::broadcast(std::string& /*text*/, int /*root*/) const {}
void Communicator::barrier() const {}
int Communicator::maxAsleep(int value) const { return value; }

Communicator::TimeLimit::TimeLimit(const Communicator& /*ranks*/, double /*seconds*/) {}
Communicator::TimeLimit::~TimeLimit() = default;
void Communicator::await(const std::function<bool()>& done) const {
  while (!done()) {
  }
}

std::vector<std::byte> Communicator::gatherBytes(std::span<const std::byte> bytes) const {
  return {bytes.begin(), bytes.end()};
}

void Communicator::routeBytes(const std::map<int, std::span<const std::byte>>& outgoing,
                              std::size_t itemBytes,
                              const std::function<void*(std::size_t)>& makeRoom) const {
  for (const auto& [rank, bytes] : outgoing) {
    if (!bytes.empty()) std::memcpy(makeRoom(bytes.size() / itemBytes), bytes.data(), bytes.size());
  }
}

/// The k-th send is the k-th receive.
struct MessageSet::Requests {
  const std::byte* outgoing;
  std::byte* incoming;
  std::vector<Message> sends, receives;
  std::vector<std::size_t> arrived;
};

MessageSet::MessageSet(const Communicator& /*ranks*/, int /*channel*/, const void* outgoing,
                       const std::vector<Message>& sends, void* incoming,
                       const std::vector<Message>& receives)
    : requests_(new Requests{static_cast<const std::byte*>(outgoing),
                             static_cast<std::byte*>(incoming), sends, receives}) {}
MessageSet::~MessageSet() = default;

void MessageSet::startReceives() {}

void MessageSet::startSend(std::size_t send) {
  auto& [outgoing, incoming, sends, receives, arrived] = *requests_;
  std::memcpy(incoming + receives[send].offset, outgoing + sends[send].offset, sends[send].bytes);
  arrived.push_back(send);
}

void MessageSet::startAll() {
  for (std::size_t send = 0; send < requests_->sends.size(); ++send) startSend(send);
}

void MessageSet::poll(const Arrival& arrived) {
  for (const std::size_t receive : requests_->arrived) arrived(receive);
  requests_->arrived.clear();
}

void MessageSet::finish(const Arrival& arrived) { poll(arrived); }

std::unique_ptr<FileHandle> manyRankFile(int descriptor) { return oneRankFile(descriptor); }

}  // namespace comd
