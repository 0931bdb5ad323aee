// A file that all ranks write at once.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "parallel/file_handle.hpp"
#include "support/descriptor.hpp"

namespace comd {

/// Every call is made by all ranks. On failure the file is closed, and all throw InputError. A lone
/// rank may call from any thread.
class SharedFile {
 public:
  /// A file that is there already is emptied, unless it is to be extended.
  SharedFile(const Communicator& ranks, std::string path, bool extend = false);

  /// Adds each rank's bytes to the end, in rank order.
  void append(std::span<const std::byte> bytes) { appendPieces({bytes}); }
  void appendPieces(const std::vector<std::span<const std::byte>>& pieces);
  /// Returns once all of it is on the disk.
  void sync();
  /// Some file systems report a failed write only here.
  void close();

 private:
  void open(int flags);
  void require(const std::string& problem, bool isOpen);

  Communicator ranks_;
  std::string path_;
  Descriptor descriptor_;
  std::unique_ptr<FileHandle> handle_;
  std::uint64_t length_ = 0;
};

}  // namespace comd
