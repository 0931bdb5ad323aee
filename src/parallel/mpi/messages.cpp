#include "parallel/messages.hpp"

#include "parallel/mpi/mpi_calls.hpp"

namespace comd {

struct MessageSet::Requests {
  Communicator ranks;
  std::vector<MPI_Request> sends, receives;
  std::vector<int> completed;

  /// Returns false once no receive is under way.
  bool collect(const Arrival& arrived) {
    int count = MPI_UNDEFINED;
    COMD_MPI(MPI_Testsome, static_cast<int>(receives.size()), receives.data(), &count,
             completed.data(), MPI_STATUSES_IGNORE);
    if (count == MPI_UNDEFINED) return false;
    for (int k = 0; k < count; ++k) arrived(completed[k]);
    return true;
  }

  bool allSent() {
    int sent = 0;
    COMD_MPI(MPI_Testall, static_cast<int>(sends.size()), sends.data(), &sent, MPI_STATUSES_IGNORE);
    return sent != 0;
  }
};

MessageSet::MessageSet(const Communicator& ranks, int channel, const void* outgoing,
                       const std::vector<Message>& sends, void* incoming,
                       const std::vector<Message>& receives)
    : requests_(std::make_unique<Requests>(Requests{ranks})) {
  for (const Message& message : sends) {
    COMD_MPI(MPI_Send_init, static_cast<const std::byte*>(outgoing) + message.offset,
             static_cast<int>(message.bytes), MPI_BYTE, message.peer, firstHaloTag + channel,
             ranks.handle().communicator, &requests_->sends.emplace_back());
  }
  for (const Message& message : receives) {
    COMD_MPI(MPI_Recv_init, static_cast<std::byte*>(incoming) + message.offset,
             static_cast<int>(message.bytes), MPI_BYTE, message.peer, firstHaloTag + channel,
             ranks.handle().communicator, &requests_->receives.emplace_back());
  }
  requests_->completed.resize(receives.size());
}

MessageSet::~MessageSet() {
  if (MpiRuntime::hasEnded()) return;
  for (auto* requests : {&requests_->sends, &requests_->receives}) {
    for (MPI_Request& request : *requests) MPI_Request_free(&request);  // a failure only leaks it
  }
}

void MessageSet::startReceives() {
  // One by one: MPI_Startall may start them in any order, and the order does the matching.
  for (MPI_Request& request : requests_->receives) COMD_MPI(MPI_Start, &request);
}

void MessageSet::startSend(std::size_t send) { COMD_MPI(MPI_Start, &requests_->sends[send]); }

void MessageSet::startAll() {
  startReceives();
  for (std::size_t send = 0; send < requests_->sends.size(); ++send) startSend(send);
}

void MessageSet::poll(const Arrival& arrived) { requests_->collect(arrived); }

void MessageSet::finish(const Arrival& arrived) {
  requests_->ranks.await([&] { return !requests_->collect(arrived) && requests_->allSent(); });
}

}  // namespace comd
