// Faults in rank 0's messages, through MPI's profiling interface: the linker takes these functions
// in place of the library's.
//
//   lose-migrant, double-migrant    in the first message of several migrants from the step on
//   turn-migrants                   in every such message, one's velocity along z is reversed
//   fail-close                      MPI_File_close reports an error from the step on
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "parallel/mpi/mpi_calls.hpp"
#include "saboteur.hpp"

namespace comd {
namespace {

Sabotage plan;
std::int64_t currentStep = 0;

bool holdsOnlyAtoms(std::span<const std::byte> message) {
  std::vector<AtomState> atoms(message.size() / sizeof(AtomState));
  std::memcpy(static_cast<void*>(atoms.data()), message.data(), atoms.size() * sizeof(AtomState));
  return message.size() % sizeof(AtomState) == 0 &&
         std::ranges::all_of(atoms, [](const AtomState& atom) { return atom.species == 0; });
}

/// Returns what to send instead.
std::span<const std::byte> spoilMigrants(std::span<const std::byte> message) {
  static std::vector<std::byte> spoilt;
  const bool turns = plan.fault == "turn-migrants";
  const bool chosen = turns || plan.fault == "lose-migrant" || plan.fault == "double-migrant";
  if (!chosen || (!spoilt.empty() && !turns) || currentStep < plan.step) return message;
  if (message.size() < 2 * sizeof(AtomState) || !holdsOnlyAtoms(message)) return message;
  spoilt.assign(message.begin(), message.end());
  if (turns) {
    spoilt[offsetof(AtomState, velocity) + sizeof(Vec3) - 1] ^=
        std::byte{0x80};  // the sign of the first one's vz
  } else if (plan.fault == "lose-migrant") {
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

std::int64_t stepOfMessages() { return currentStep; }

}  // namespace comd

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

// COMD_RANKS_PER_NODE makes one machine look like several.
int MPI_Comm_split_type(MPI_Comm whole, int type, int rank, MPI_Info info, MPI_Comm* part) {
  const char* size = std::getenv("COMD_RANKS_PER_NODE");
  if (size == nullptr) return PMPI_Comm_split_type(whole, type, rank, info, part);
  return PMPI_Comm_split(whole, rank / std::stoi(size), rank, part);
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
