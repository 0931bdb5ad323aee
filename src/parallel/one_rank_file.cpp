#include <unistd.h>

#include <cerrno>

#include "parallel/file_handle.hpp"

namespace comd {
namespace {

class OneRankFile final : public FileHandle {
 public:
  explicit OneRankFile(int descriptor) : descriptor_(descriptor) {}

  std::string write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    while (!bytes.empty()) {
      const ssize_t written =
          pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (written < 0) return std::strerror(errno);
      offset += written;
      bytes = bytes.subspan(written);
    }
    return {};
  }
  std::string sync() override { return fsync(descriptor_) == 0 ? "" : std::strerror(errno); }

 private:
  int descriptor_;
};

}  // namespace

std::unique_ptr<FileHandle> oneRankFile(int descriptor) {
  return std::make_unique<OneRankFile>(descriptor);
}

}  // namespace comd
