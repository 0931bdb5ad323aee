// Faults in rank 0's messages, through MPI's profiling interface: the linker takes these functions
// in place of the library's.
//
//   stale-positions, stale-derivatives   the halo of the step is that of the step before
//   lose-migrant, double-migrant    in the first message of several migrants from the step on
//   fail-close                      MPI_File_close reports an error from the step on
#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include "parallel/mpi/mpi_calls.hpp"
#include "saboteur.hpp"

namespace comd {
namespace {

constexpr int derivativeTag = firstHaloTag + 1;
constexpr int positionTag = firstHaloTag + 3;

struct HaloSend {
  std::span<std::byte> buffer;
  int tag;
  std::vector<std::byte> lastSent;
};

Sabotage plan;
std::int64_t currentStep = 0;
std::map<MPI_Request, HaloSend> haloSends;

void spoilHalo(HaloSend& send) {
  const bool chosen = (plan.fault == "stale-positions" && send.tag == positionTag) ||
                      (plan.fault == "stale-derivatives" && send.tag == derivativeTag);
  if (chosen && currentStep == plan.step && !send.lastSent.empty()) {
    std::memcpy(send.buffer.data(), send.lastSent.data(), send.buffer.size());
    announce(plan, currentStep);
  }
  send.lastSent.assign(send.buffer.begin(), send.buffer.end());
}

bool holdsOnlyAtoms(std::span<const std::byte> message) {
  std::vector<AtomState> atoms(message.size() / sizeof(AtomState));
  std::memcpy(static_cast<void*>(atoms.data()), message.data(), atoms.size() * sizeof(AtomState));
  return message.size() % sizeof(AtomState) == 0 &&
         std::ranges::all_of(atoms, [](const AtomState& atom) { return atom.species == 0; });
}

/// Returns what to send instead.
std::span<const std::byte> spoilMigrants(std::span<const std::byte> message) {
  static std::vector<std::byte> spoilt;
  const bool chosen = plan.fault == "lose-migrant" || plan.fault == "double-migrant";
  if (!chosen || !spoilt.empty() || currentStep < plan.step) return message;
  if (message.size() < 2 * sizeof(AtomState) || !holdsOnlyAtoms(message)) return message;
  spoilt.assign(message.begin(), message.end());
  if (plan.fault == "lose-migrant") {
    spoilt.resize(message.size() - sizeof(AtomState));
  } else {
    spoilt.insert(spoilt.end(), message.begin(), message.begin() + sizeof(AtomState));
  }
  announce(plan, currentStep);
  return spoilt;
}

}  // namespace

void armMessages(const Sabotage& sabotage, std::int64_t step) {
  if (Communicator::world().isRoot()) plan = sabotage;
  currentStep = step;
}

}  // namespace comd

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Send_init(const void* buffer, int bytes, MPI_Datatype type, int peer, int tag,
                  MPI_Comm ranks, MPI_Request* request) {
  const int status = PMPI_Send_init(buffer, bytes, type, peer, tag, ranks, request);
  auto* first = static_cast<std::byte*>(const_cast<void*>(buffer));
  comd::haloSends[*request] = {{first, first + bytes}, tag, {}};
  return status;
}

int MPI_Request_free(MPI_Request* request) {
  comd::haloSends.erase(*request);
  return PMPI_Request_free(request);
}

int MPI_Start(MPI_Request* request) {
  const auto send = comd::haloSends.find(*request);
  if (send != comd::haloSends.end()) comd::spoilHalo(send->second);
  return PMPI_Start(request);
}

int MPI_File_close(MPI_File* file) {
  const int status = PMPI_File_close(file);
  if (comd::plan.fault != "fail-close" || comd::currentStep <= comd::plan.step) return status;
  comd::announce(comd::plan, comd::plan.step);
  return MPI_ERR_IO;
}

// Audits send this way too, but neither their records nor their requests look like atoms.
int MPI_Issend(const void* buffer, int bytes, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
               MPI_Request* request) {
  const auto* first = static_cast<const std::byte*>(buffer);
  const std::span<const std::byte> message = comd::spoilMigrants({first, first + bytes});
  return PMPI_Issend(message.data(), static_cast<int>(message.size()), type, peer, tag, ranks,
                     request);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
