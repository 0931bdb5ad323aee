// The calls behind a SharedFile: MPI-IO, or for one rank the system's own.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "parallel/communicator.hpp"

namespace comd {

/// Each call returns what went wrong on this rank, or nothing. All ranks open, sync and close
/// together. The destructor closes nothing: a rank that is failing alone must not wait for others.
class FileHandle {
 public:
  virtual ~FileHandle() = default;

  virtual std::string open(const Communicator& /*ranks*/) { return {}; }
  virtual std::string write(std::uint64_t offset, std::span<const std::byte> bytes) = 0;
  virtual std::string sync() = 0;
  virtual std::string close() { return {}; }
};

// `descriptor` is open for writing, and stays the caller's.
std::unique_ptr<FileHandle> oneRankFile(int descriptor);
std::unique_ptr<FileHandle> manyRankFile(int descriptor);

}  // namespace comd
