// Private to this folder.
#pragma once

#include <mpi.h>

#include <stdexcept>
#include <string>

#include "parallel/communicator.hpp"

namespace comd {

inline std::string mpiErrorText(int code) {
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  if (MPI_Error_string(code, text.data(), &length) != MPI_SUCCESS) return "unknown error";
  return text.substr(0, length);
}

inline void checkMpi(int code, const char* call) {
  if (code != MPI_SUCCESS) throw std::runtime_error(std::string(call) + ": " + mpiErrorText(code));
}

#define COMD_MPI(function, ...) ::comd::checkMpi(function(__VA_ARGS__), #function)

struct Communicator::Handle {
  explicit Handle(MPI_Comm communicator) : communicator(communicator) {}
  ~Handle();
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  MPI_Comm communicator;
  int routeTag = 0;        // 0 and 1 in turn; the tags above are named below
  double timeLimit = 0;    // seconds
  std::string hostBefore;  // of the rank before this one, round a ring
};

inline constexpr int rollCallTag = 2;
inline constexpr int hostNameTag = 3;
inline constexpr int firstHaloTag = 4;

/// MPI counts in int, so longer runs of bytes go in pieces.
inline constexpr std::size_t longestPiece = std::size_t{1} << 30;

}  // namespace comd
