// Errors are exceptions with context; the program prints them in one handler.
#pragma once

#ifndef __CUDACC__  // nvcc cannot compile fmt 9
#include <fmt/core.h>
#endif

#include <stdexcept>
#include <string>
#include <utility>

namespace comd {

/// The job cannot be run as asked. Every rank must throw it alike (see Communicator::collectively),
/// so that it is printed once. Any other exception is one rank's own, and aborts the job.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
#ifndef __CUDACC__
  template <class... Arguments>
  explicit InputError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
#endif
};

/// Two atoms lie in nearly one place.
struct AtomsOverlap : InputError {
  AtomsOverlap(const std::string& message, bool canBeParted)
      : InputError(message), canBeParted(canBeParted) {}
  bool canBeParted;  // by a minimisation
};

/// A thermostat lacks its target, or a target its thermostat.
struct UnmatchedTarget : InputError {
  using InputError::InputError;
};

}  // namespace comd
