// The calls behind a SharedFile: MPI-IO, or in a build without MPI the system's own.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "parallel/communicator.hpp"

namespace comd {

/// Each call returns what went wrong on this rank, or nothing. All ranks open, sync and close
/// together.
class FileHandle {
 public:
  /// `descriptor` is open for writing, and stays the caller's.
  explicit FileHandle(int descriptor);
  ~FileHandle();

  std::string open(const Communicator& ranks);
  std::string write(std::uint64_t offset, std::span<const std::byte> bytes);
  std::string sync();
  std::string close();

 private:
  struct Native;

  int descriptor_;
  std::unique_ptr<Native> native_;
};

}  // namespace comd
