#include "parallel/shared_file.hpp"

#include <fcntl.h>

#include <cerrno>
#include <filesystem>

#include "support/errors.hpp"

namespace comd {

SharedFile::SharedFile(const Communicator& ranks, std::string path, bool extend)
    : ranks_(ranks), path_(std::move(path)) {
  ranks_.collectively([&] {
    if (!ranks_.isRoot()) return;
    if (std::error_code ignored; std::filesystem::is_fifo(path_, ignored))
      throw InputError("cannot write {}: it is a pipe", path_);
    open(O_CREAT | (extend ? 0 : O_TRUNC));
    length_ = std::max<off_t>(0, lseek(descriptor_.number(), 0, SEEK_END));
  });
  ranks_.collectively([&] {
    if (!ranks_.isRoot()) open(0);
  });
  length_ = ranks_.max(length_);
  handle_ = (ranks_.size() == 1 ? oneRankFile : manyRankFile)(descriptor_.number());
  require(handle_->open(ranks_), false);
}

void SharedFile::open(int flags) {
  descriptor_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666));
  if (!descriptor_) throw InputError("cannot write {}: {}", path_, std::strerror(errno));
}

void SharedFile::appendPieces(const std::vector<std::span<const std::byte>>& pieces) {
  std::uint64_t bytes = 0;
  for (const auto& piece : pieces) bytes += piece.size();
  std::uint64_t offset = length_ + ranks_.sumBefore(bytes);
  length_ += ranks_.sum(bytes);
  std::string problem;
  for (const auto& piece : pieces) {
    if (problem.empty()) problem = handle_->write(offset, piece);
    offset += piece.size();
  }
  require(problem, true);
}

void SharedFile::sync() {
  std::error_code ignored;  // a device, such as /dev/null, has no disk
  if (std::filesystem::is_character_file(path_, ignored)) return;
  require(handle_->sync(), true);
}

void SharedFile::close() {
  const std::string problem = handle_->close();
  require(descriptor_.close() || !problem.empty() ? problem : std::strerror(errno), false);
}

void SharedFile::require(const std::string& problem, bool isOpen) {
  const std::string first = ranks_.firstNonEmpty(problem);
  if (first.empty()) return;
  if (isOpen) handle_->close();
  throw InputError("cannot write {}: {}", path_, first);
}

}  // namespace comd
