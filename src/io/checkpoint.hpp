// Checkpoints. docs/output-files.md gives the format, which every later release must still read.
// These functions throw InputError; all ranks call those that take a Communicator together.
#pragma once

#include <string>
#include <vector>

#include "parallel/communicator.hpp"
#include "setup/settings.hpp"

namespace comd {

struct CheckpointHeader {
  Settings settings;
  std::uint64_t potentialFingerprint = 0;
  Vec3 box;
  std::int64_t step = 0;
  double time = 0;  // fs
  std::uint64_t atomCount = 0;
  std::uint64_t checksum = 0;  // the state checksum, which covers the atoms
};

/// Writes beside `path` and then renames, so that a kill or a full disk leaves the last good file.
void writeCheckpoint(const std::string& path, const CheckpointHeader& header,
                     const std::vector<AtomRecord>& atoms, const Communicator& ranks);
void requireWritableCheckpoint(const std::string& path, const Communicator& ranks);

CheckpointHeader readCheckpointHeader(const std::string& path);
/// Each rank reads an equal share.
std::vector<AtomState> readCheckpointAtoms(const std::string& path, const CheckpointHeader& header,
                                           const Communicator& ranks);

}  // namespace comd
