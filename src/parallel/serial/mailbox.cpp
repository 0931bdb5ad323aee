#include "parallel/mailbox.hpp"

#include <deque>

namespace comd {

struct Mailbox::Letters : std::deque<std::string> {};

Mailbox::Mailbox(const Communicator& /*ranks*/) : letters_(new Letters) {}
Mailbox::~Mailbox() = default;

void Mailbox::send(int /*rank*/, std::string letter) { letters_->push_back(std::move(letter)); }

std::optional<std::string> Mailbox::receive() {
  if (letters_->empty()) return {};
  std::string letter = std::move(letters_->front());
  letters_->pop_front();
  return letter;
}

}  // namespace comd
