#include "parallel/communicator.hpp"

#include "support/errors.hpp"

namespace comd {

std::string Communicator::firstNonEmpty(std::string text) const {
  const int first = min(text.empty() ? size_ : rank_);
  if (first < size_) broadcast(text, first);
  return text;
}

void Communicator::collectively(const std::function<void()>& work) const {
  std::string message;
  try {
    work();
  } catch (const InputError& error) {
    message = error.what();
  }
  message = firstNonEmpty(message);
  if (!message.empty()) throw InputError("{}", message);
}

}  // namespace comd
