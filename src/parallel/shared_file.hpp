// A file that all ranks write at once, through MPI-IO.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "parallel/communicator.hpp"

namespace comd {

/// Every call is made by all ranks, and on failure all throw InputError.
class SharedFile {
 public:
  /// A file that is there already is emptied, unless it is to be extended.
  SharedFile(const Communicator& ranks, std::string path, bool extend = false);
  ~SharedFile();
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  bool empty() const { return length_ == 0; }
  /// Adds each rank's bytes to the end, in rank order.
  void append(std::span<const std::byte> bytes);
  /// Returns once all of it is on the disk.
  void sync();

 private:
  struct Handle;
  void require(int code) const;

  Communicator ranks_;
  std::string path_;
  std::unique_ptr<Handle> handle_;
  std::uint64_t length_ = 0;
};

}  // namespace comd
