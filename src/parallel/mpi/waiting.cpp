// Waiting, with a time limit. When one rank is stuck, all others soon wait, but few of them for
// that rank. So each rank that has waited a while keeps telling the next one round a ring that it
// is there. The rank that hears nothing comes after the stuck one.
#include <fmt/core.h>

#include <array>
#include <chrono>

#include "parallel/mpi/mpi_calls.hpp"

namespace comd {
namespace {

constexpr int callsPerLimit = 8;

int rankBefore(const Communicator& ranks) {
  return (ranks.rank() + ranks.size() - 1) % ranks.size();
}
int rankAfter(const Communicator& ranks) { return (ranks.rank() + 1) % ranks.size(); }

/// Returns whether the rank before has called since the last time.
bool callRoll(const Communicator& ranks) {
  MPI_Comm communicator = ranks.handle().communicator;
  MPI_Request request = MPI_REQUEST_NULL;
  COMD_MPI(MPI_Isend, nullptr, 0, MPI_BYTE, rankAfter(ranks), rollCallTag, communicator, &request);
  COMD_MPI(MPI_Request_free, &request);
  for (bool heard = false;; heard = true) {
    int arrived = 0;
    COMD_MPI(MPI_Iprobe, rankBefore(ranks), rollCallTag, communicator, &arrived, MPI_STATUS_IGNORE);
    if (arrived == 0) return heard;
    COMD_MPI(MPI_Recv, nullptr, 0, MPI_BYTE, rankBefore(ranks), rollCallTag, communicator,
             MPI_STATUS_IGNORE);
  }
}

}  // namespace

Communicator::TimeLimit::TimeLimit(const Communicator& ranks, double seconds)
    : handle_(ranks.handle_) {
  if (seconds > 0 && handle_->hostBefore.empty()) {
    std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
    int length = 0;
    COMD_MPI(MPI_Get_processor_name, host.data(), &length);
    COMD_MPI(MPI_Sendrecv_replace, host.data(), static_cast<int>(host.size()), MPI_CHAR,
             rankAfter(ranks), hostNameTag, rankBefore(ranks), hostNameTag, handle_->communicator,
             MPI_STATUS_IGNORE);
    handle_->hostBefore = host[0] != 0 ? host.data() : "an unnamed host";
  }
  handle_->timeLimit = seconds;
}

Communicator::TimeLimit::~TimeLimit() { handle_->timeLimit = 0; }

void Communicator::await(const std::function<bool()>& done) const {
  using Clock = std::chrono::steady_clock;
  const double limit = handle_->timeLimit;
  const std::chrono::duration<double> interval(limit / callsPerLimit);
  // Time is counted in calls, so a job that was suspended as a whole does not run out of it.
  int calls = 0;
  int lastHeard = 0;
  for (Clock::time_point lastCall = Clock::now(); !done();) {
    WhileWaiting::doChore();
    if (limit == 0 || Clock::now() - lastCall < interval) continue;
    lastCall = Clock::now();
    calls += 1;
    if (callRoll(*this)) lastHeard = calls;
    if (calls >= callsPerLimit && calls - lastHeard > callsPerLimit / 2) {
      throw std::runtime_error(
          fmt::format("rank {} on {} is stuck or dead: it has not answered for {:g} seconds "
                      "(--halo-timeout)",
                      rankBefore(*this), handle_->hostBefore, limit));
    }
    if (calls >= 2 * callsPerLimit) {
      throw std::runtime_error(
          fmt::format("this rank has waited for {:g} seconds, and so has the one before it: a GPU "
                      "or the network is stuck (--halo-timeout)",
                      2 * limit));
    }
  }
}

}  // namespace comd
