// Checkpoints. docs/checkpoints.md gives the format, which every later release must still read.
// These functions throw InputError; all ranks call those that take a Communicator together.
#pragma once

#include <string>
#include <vector>

#include "formats/checkpoint_header.hpp"
#include "parallel/communicator.hpp"
#include "physics/atoms.hpp"

namespace comd {

/// What a checkpoint holds, with one rank's share of the atoms. They are wrapped.
struct SavedState {
  CheckpointHeader header;
  std::vector<AtomState> atoms;
};

/// The state checksum of wrapped atoms on all ranks.
std::uint64_t checksumOf(const std::vector<AtomState>& atoms, const Communicator& ranks);

/// Writes beside `path` and then renames, so that a kill or a full disk leaves the last good file.
void writeCheckpoint(const std::string& path, const SavedState& state, const Communicator& ranks);
void requireWritableCheckpoint(const std::string& path, const Communicator& ranks);

CheckpointHeader readCheckpointHeader(const std::string& path);
/// Each rank reads an equal share.
std::vector<AtomState> readCheckpointAtoms(const std::string& path, const CheckpointHeader& header,
                                           const Communicator& ranks);

// The same bytes in memory, for a group of one rank. `name` serves messages.

std::string checkpointBytes(const SavedState& state, const Communicator& rank);
SavedState parseCheckpoint(const std::string& bytes, const std::string& name,
                           const Communicator& rank);

}  // namespace comd
