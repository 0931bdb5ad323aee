#include "parallel/communicator.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "parallel/mpi/mpi_calls.hpp"

namespace comd {

struct Communicator::Request {
  Communicator ranks;
  MPI_Request request = MPI_REQUEST_NULL;
};

namespace {

/// One MPI operation serves every merge: each kind of value has its own datatype, by which the
/// operation finds the function to call.
struct MergeKind {
  void (*merge)(void*, const void*);
  MPI_Datatype type;
};
std::vector<MergeKind> mergeKinds;
MPI_Op mergeOperation = MPI_OP_NULL;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void applyMerge(void* from, void* into, int* count, MPI_Datatype* type) {
  if (*count == 0) return;  // never more than one value is merged at a time
  std::ranges::find(mergeKinds, *type, &MergeKind::type)->merge(into, from);
}

bool isDone(MPI_Request& request) {
  int done = 0;
  COMD_MPI(MPI_Test, &request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

/// In a member: starts a collective call, and awaits it. The blocking form would keep no time
/// limit.
#define COMD_COLLECTIVE(function, ...)                                              \
  do {                                                                              \
    MPI_Request request = MPI_REQUEST_NULL;                                         \
    COMD_MPI(function, __VA_ARGS__ __VA_OPT__(, ) handle_->communicator, &request); \
    await([&] { return isDone(request); });                                         \
  } while (false)

std::shared_ptr<Communicator::Handle> handleOf(MPI_Comm communicator) {
  COMD_MPI(MPI_Comm_set_errhandler, communicator, MPI_ERRORS_RETURN);
  return std::make_shared<Communicator::Handle>(communicator);
}

}  // namespace

MpiRuntime::MpiRuntime() {
  int running = 0;
  COMD_MPI(MPI_Initialized, &running);
  if (running != 0) return;
  int provided = 0;
  COMD_MPI(MPI_Init_thread, nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  started_ = true;
}

MpiRuntime::~MpiRuntime() {
  if (started_ && MPI_Finalize() != MPI_SUCCESS) std::abort();
}

bool MpiRuntime::hasEnded() {
  int ended = 0;
  return MPI_Finalized(&ended) != MPI_SUCCESS || ended != 0;
}

void MpiRuntime::abort(int status) {
  if (Communicator::world().size() > 1) {
    // MPICH's launcher drops any output that it has not yet read, and so the reason.
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  std::_Exit(status);
}

Communicator::Handle::~Handle() {
  if (communicator == MPI_COMM_WORLD || MpiRuntime::hasEnded()) return;
  MPI_Comm_free(&communicator);  // a failure only leaves it to MPI_Finalize
}

Communicator::Communicator(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {
  COMD_MPI(MPI_Comm_rank, handle_->communicator, &rank_);
  COMD_MPI(MPI_Comm_size, handle_->communicator, &size_);
}

Communicator Communicator::world() {
  static const std::shared_ptr<Handle> handle = handleOf(MPI_COMM_WORLD);
  return Communicator(handle);
}

Communicator Communicator::fromFortran(int handle) {
  MPI_Comm copy = MPI_COMM_NULL;
  COMD_MPI(MPI_Comm_dup, MPI_Comm_f2c(handle), &copy);
  return Communicator(handleOf(copy));
}

// MPI has no split that can be awaited, so the ranks first wait for each other at a barrier.
Communicator Communicator::node() const {
  barrier();
  MPI_Comm part = MPI_COMM_NULL;
  COMD_MPI(MPI_Comm_split_type, handle_->communicator, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL,
           &part);
  return Communicator(handleOf(part));
}

Communicator Communicator::split(int group) const {
  barrier();
  MPI_Comm part = MPI_COMM_NULL;
  COMD_MPI(MPI_Comm_split, handle_->communicator, group, rank_, &part);
  return Communicator(handleOf(part));
}

Communicator::PendingMerge Communicator::startMerge(void* value, std::size_t bytes,
                                                    Merge merge) const {
  PendingMerge pending;
  if (size_ == 1) return pending;
  if (mergeOperation == MPI_OP_NULL) COMD_MPI(MPI_Op_create, applyMerge, 1, &mergeOperation);
  auto kind = std::ranges::find(mergeKinds, merge, &MergeKind::merge);
  if (kind == mergeKinds.end()) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    COMD_MPI(MPI_Type_contiguous, static_cast<int>(bytes), MPI_BYTE, &type);
    COMD_MPI(MPI_Type_commit, &type);
    kind = mergeKinds.insert(kind, {merge, type});
  }
  pending.request_ = std::make_shared<Request>(Request{*this});
  COMD_MPI(MPI_Iallreduce, MPI_IN_PLACE, value, 1, kind->type, mergeOperation,
           handle_->communicator, &pending.request_->request);
  return pending;
}

void Communicator::PendingMerge::wait() {
  if (request_) request_->ranks.await([&] { return isDone(request_->request); });
}

void Communicator::sumInPlace(std::span<int> values) const {
  COMD_COLLECTIVE(MPI_Iallreduce, MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                  MPI_INT, MPI_SUM);
}

void Communicator::sumInPlace(std::span<std::uint64_t> values) const {
  if (size_ == 1) return;
  COMD_COLLECTIVE(MPI_Iallreduce, MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                  MPI_UINT64_T, MPI_SUM);
}

std::uint64_t Communicator::sumBefore(std::uint64_t value) const {
  if (size_ == 1) return 0;
  std::uint64_t through = 0;
  COMD_COLLECTIVE(MPI_Iscan, &value, &through, 1, MPI_UINT64_T, MPI_SUM);
  return through - value;
}

void Communicator::broadcast(std::string& text, int root) const {
  if (size_ == 1) return;
  std::uint64_t length = text.size();
  COMD_COLLECTIVE(MPI_Ibcast, &length, 1, MPI_UINT64_T, root);
  text.resize(length);
  for (std::size_t done = 0; done < length; done += longestPiece) {
    COMD_COLLECTIVE(MPI_Ibcast, &text[done],
                    static_cast<int>(std::min(longestPiece, length - done)), MPI_CHAR, root);
  }
}

std::vector<std::byte> Communicator::gatherBytes(std::span<const std::byte> bytes) const {
  if (size_ == 1) return {bytes.begin(), bytes.end()};
  const int length = static_cast<int>(bytes.size());
  std::vector<int> lengths(size_), starts(size_);
  COMD_COLLECTIVE(MPI_Iallgather, &length, 1, MPI_INT, lengths.data(), 1, MPI_INT);
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::vector<std::byte> all(starts.back() + lengths.back());
  COMD_COLLECTIVE(MPI_Iallgatherv, bytes.data(), length, MPI_BYTE, all.data(), lengths.data(),
                  starts.data(), MPI_BYTE);
  return all;
}

void Communicator::barrier() const { COMD_COLLECTIVE(MPI_Ibarrier); }

int Communicator::maxAsleep(int value) const {
  MPI_Request request = MPI_REQUEST_NULL;
  COMD_MPI(MPI_Iallreduce, MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, handle_->communicator,
           &request);
  while (!isDone(request)) {
    WhileWaiting::doChore();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return value;
}

// The non-blocking consensus of Hoefler, Siebert and Lumsdaine (2010): a rank whose synchronous
// sends have all been received enters a barrier, and goes on receiving until the barrier opens.
void Communicator::routeBytes(const std::map<int, std::span<const std::byte>>& outgoing,
                              std::size_t itemBytes,
                              const std::function<void*(std::size_t)>& makeRoom) const {
  MPI_Comm communicator = handle_->communicator;
  const int tag = handle_->routeTag ^= 1;  // a fast rank may already be in the next round
  const std::size_t piece = longestPiece / itemBytes * itemBytes;
  std::vector<MPI_Request> sends;
  for (const auto& [rank, bytes] : outgoing) {
    for (std::size_t done = 0; done < bytes.size(); done += piece) {
      COMD_MPI(MPI_Issend, &bytes[done], static_cast<int>(std::min(piece, bytes.size() - done)),
               MPI_BYTE, rank, tag, communicator, &sends.emplace_back());
    }
  }
  MPI_Request barrier = MPI_REQUEST_NULL;
  int sent = 0;
  await([&] {
    int arrived = 0;
    MPI_Status status;
    COMD_MPI(MPI_Iprobe, MPI_ANY_SOURCE, tag, communicator, &arrived, &status);
    if (arrived != 0) {
      int length = 0;
      COMD_MPI(MPI_Get_count, &status, MPI_BYTE, &length);
      COMD_MPI(MPI_Recv, makeRoom(length / itemBytes), length, MPI_BYTE, status.MPI_SOURCE, tag,
               communicator, MPI_STATUS_IGNORE);
    }
    if (sent != 0) return isDone(barrier);
    COMD_MPI(MPI_Testall, static_cast<int>(sends.size()), sends.data(), &sent, MPI_STATUSES_IGNORE);
    if (sent != 0) COMD_MPI(MPI_Ibarrier, communicator, &barrier);
    return false;
  });
}

}  // namespace comd
