// Messages between ranks of which some may hang: unlike a collective, nothing here waits.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "parallel/communicator.hpp"

namespace comd {

class Mailbox {
 public:
  /// All ranks make theirs together.
  explicit Mailbox(const Communicator& ranks);
  ~Mailbox();

  /// The letter may not leave until this rank next calls `receive`.
  void send(int rank, std::string letter);
  /// A letter that has arrived whole, if there is one.
  std::optional<std::string> receive();

 private:
  struct Letters;
  std::unique_ptr<Letters> letters_;
};

}  // namespace comd
