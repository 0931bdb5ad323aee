#include "parallel/shared_file.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "parallel/mpi_calls.hpp"
#include "support/errors.hpp"

namespace comd {

struct SharedFile::Handle {
  MPI_File file = MPI_FILE_NULL;
};

SharedFile::SharedFile(const Communicator& ranks, std::string path, bool extend)
    : ranks_(ranks), path_(std::move(path)), handle_(std::make_unique<Handle>()) {
  ranks_.together([&] {  // the C library names the cause better than MPI does
    if (!ranks_.isRoot()) return;
    if (std::error_code ignored; std::filesystem::is_fifo(path_, ignored))
      throw InputError("cannot write {}: it is a pipe", path_);
    std::ofstream file(path_, (extend ? std::ios::app : std::ios::trunc) | std::ios::ate);
    if (!file) throw InputError("cannot write {}: {}", path_, std::strerror(errno));
    length_ = file.tellp();
  });
  length_ = ranks_.max(length_);
  require(MPI_File_open(ranks_.handle().communicator, path_.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL,
                        &handle_->file));
}

SharedFile::~SharedFile() {
  // Closing waits for all ranks, which a rank that is failing on its own must not do.
  if (std::uncaught_exceptions() == 0) MPI_File_close(&handle_->file);
}

void SharedFile::append(std::span<const std::byte> bytes) {
  const std::uint64_t start = length_ + ranks_.sumBefore(bytes.size());
  length_ += ranks_.sum<std::uint64_t>(bytes.size());
  int code = MPI_SUCCESS;
  for (std::size_t done = 0; done < bytes.size() && code == MPI_SUCCESS; done += longestPiece) {
    const int length = static_cast<int>(std::min(longestPiece, bytes.size() - done));
    MPI_Status status;
    int written = 0;
    code = MPI_File_write_at(handle_->file,
                             static_cast<MPI_Offset>(start) + static_cast<MPI_Offset>(done),
                             &bytes[done], length, MPI_BYTE, &status);
    if (code == MPI_SUCCESS) code = MPI_Get_count(&status, MPI_BYTE, &written);
    if (code == MPI_SUCCESS && written != length) code = MPI_ERR_NO_SPACE;
  }
  require(code);
}

void SharedFile::sync() { require(MPI_File_sync(handle_->file)); }

void SharedFile::require(int code) const {
  ranks_.together([&] {
    if (code != MPI_SUCCESS) throw InputError("cannot write {}: {}", path_, mpiErrorText(code));
  });
}

}  // namespace comd
