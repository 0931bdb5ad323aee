// Faults in the halos that a rank sends, through MPI's profiling interface. "1=lag-to-2" is a fault
// of those from rank 1 to rank 2, and "1=lag-to-all" of all from rank 1.
//
//   flip    a bit is flipped in every halo, and so in the transport's test pattern
//   nudge   the same, but only once that test is over
//   garble  a high bit is flipped in the counts of ghosts
//   lag     every message is late
//   cut     none leaves
#include <fmt/core.h>

#include <map>
#include <thread>

#include "faults.hpp"
#include "parallel/mpi/mpi_calls.hpp"

namespace {

struct Send {
  std::uint64_t* words;
  int bytes, peer;  // its rank in the world
};
std::map<MPI_Request, Send> sends;

int rankInWorld(MPI_Comm ranks, int rank) {
  MPI_Group group = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
  MPI_Comm_group(ranks, &group);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  int inWorld = 0;
  MPI_Group_translate_ranks(group, 1, &rank, world, &inWorld);
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  return inWorld;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Send_init(const void* buffer, int bytes, MPI_Datatype type, int peer, int tag,
                  MPI_Comm ranks, MPI_Request* request) {
  const int status = PMPI_Send_init(buffer, bytes, type, peer, tag, ranks, request);
  sends[*request] = {static_cast<std::uint64_t*>(const_cast<void*>(buffer)), bytes,
                     rankInWorld(ranks, peer)};
  return status;
}

int MPI_Request_free(MPI_Request* request) {
  sends.erase(*request);
  return PMPI_Request_free(request);
}

int MPI_Start(MPI_Request* request) {
  const auto found = sends.find(*request);
  if (found == sends.end()) return PMPI_Start(request);
  const Send send = found->second;
  const auto has = [&](const char* fault) {
    return comd::has(fmt::format("{}-to-{}", fault, send.peer)) ||
           comd::has(fmt::format("{}-to-all", fault));
  };
  constexpr int patternBytes = 4096 * sizeof(double);
  constexpr std::size_t firstGhosts = 16;
  static std::size_t flips = 0;
  if (send.bytes < static_cast<int>(firstGhosts * sizeof(double))) {
    if (has("garble")) send.words[0] ^= 1ULL << 40;
  } else if (has("flip") || (has("nudge") && send.bytes % patternBytes != 0)) {
    send.words[flips++ % firstGhosts] ^= 1ULL << 24;
  }
  if (has("lag")) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return has("cut") ? MPI_SUCCESS : PMPI_Start(request);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
