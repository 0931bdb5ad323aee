#include "parallel/mailbox.hpp"

#include <list>

#include "parallel/mpi/mpi_calls.hpp"

namespace comd {

struct Letter {
  std::string text;
  MPI_Request request = MPI_REQUEST_NULL;

  int length() const { return static_cast<int>(text.size()); }
  bool hasTravelled() {
    int done = 0;
    COMD_MPI(MPI_Test, &request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }
};

struct Mailbox::Letters {
  Communicator ranks;
  std::list<Letter> outgoing, incoming;
};

Mailbox::Mailbox(const Communicator& ranks) : letters_(new Letters{ranks.split(0)}) {}

Mailbox::~Mailbox() {
  // MPI may still use the text of a letter that is under way.
  if (!letters_->outgoing.empty() || !letters_->incoming.empty())
    static_cast<void>(letters_.release());
}

void Mailbox::send(int rank, std::string letter) {
  Letter& sent = letters_->outgoing.emplace_back(Letter{std::move(letter)});
  COMD_MPI(MPI_Isend, sent.text.data(), sent.length(), MPI_CHAR, rank, 0,
           letters_->ranks.handle().communicator, &sent.request);
  if (sent.hasTravelled()) letters_->outgoing.pop_back();
}

std::optional<std::string> Mailbox::receive() {
  auto& [ranks, outgoing, incoming] = *letters_;
  outgoing.remove_if([](Letter& letter) { return letter.hasTravelled(); });
  while (true) {
    int announced = 0, length = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    COMD_MPI(MPI_Improbe, MPI_ANY_SOURCE, 0, ranks.handle().communicator, &announced, &message,
             &status);
    if (announced == 0) break;
    COMD_MPI(MPI_Get_count, &status, MPI_CHAR, &length);
    Letter& letter = incoming.emplace_back(Letter{std::string(length, '\0')});
    COMD_MPI(MPI_Imrecv, letter.text.data(), length, MPI_CHAR, &message, &letter.request);
  }
  for (auto letter = incoming.begin(); letter != incoming.end(); ++letter) {
    if (!letter->hasTravelled()) continue;
    std::string text = std::move(letter->text);
    incoming.erase(letter);
    return text;
  }
  return {};
}

}  // namespace comd
