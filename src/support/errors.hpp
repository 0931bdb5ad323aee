// Errors are exceptions with context; one handler in program.cpp prints them and ends every rank.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace comd {

/// The job cannot be run as asked. Every rank must throw it alike (see Communicator::together), so
/// that it is printed once. Any other exception is one rank's own, and aborts the job.
class InputError : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit InputError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace comd
