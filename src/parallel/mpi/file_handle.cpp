#include "parallel/file_handle.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include "parallel/mpi/mpi_calls.hpp"
#include "support/descriptor.hpp"

namespace comd {
namespace {

std::string problemOf(int code) { return code == MPI_SUCCESS ? "" : mpiErrorText(code); }

class MpiFile final : public FileHandle {
 public:
  explicit MpiFile(int descriptor) : descriptor_(descriptor) {}

  std::string open(const Communicator& ranks) override;
  std::string write(std::uint64_t offset, std::span<const std::byte> bytes) override;
  std::string sync() override { return problemOf(MPI_File_sync(file_)); }
  std::string close() override { return problemOf(MPI_File_close(&file_)); }

 private:
  int descriptor_;
  MPI_File file_ = MPI_FILE_NULL;
};

std::string MpiFile::open(const Communicator& ranks) {
  // MPI never sees the user's path. Open MPI overruns a buffer on long ones and mishandles single
  // letters, and ROMIO takes what precedes a colon for the name of a file system.
  // The name must be the same on all ranks, so they look for a number that all have free.
  Descriptor copy;
  for (int least = 0, most = 1; least != most;) {
    copy.close();
    copy = Descriptor(fcntl(descriptor_, F_DUPFD_CLOEXEC, most));
    least = ranks.min(copy.number());
    most = ranks.max(copy.number());
    if (least < 0) return std::strerror(EMFILE);
  }
  const std::string alias = "/proc/self/fd/" + std::to_string(copy.number());
  return problemOf(MPI_File_open(ranks.handle().communicator, alias.c_str(), MPI_MODE_WRONLY,
                                 MPI_INFO_NULL, &file_));
}

std::string MpiFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  int code = MPI_SUCCESS;
  for (std::size_t done = 0; done < bytes.size() && code == MPI_SUCCESS; done += longestPiece) {
    const int length = static_cast<int>(std::min(longestPiece, bytes.size() - done));
    MPI_Status status;
    int written = 0;
    code = MPI_File_write_at(file_, static_cast<MPI_Offset>(offset) + static_cast<MPI_Offset>(done),
                             &bytes[done], length, MPI_BYTE, &status);
    if (code == MPI_SUCCESS) code = MPI_Get_count(&status, MPI_BYTE, &written);
    if (code == MPI_SUCCESS && written != length) code = MPI_ERR_NO_SPACE;
  }
  return problemOf(code);
}

}  // namespace

std::unique_ptr<FileHandle> manyRankFile(int descriptor) {
  return std::make_unique<MpiFile>(descriptor);
}

}  // namespace comd
