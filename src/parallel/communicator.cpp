#include "parallel/communicator.hpp"

#include <utility>

#include "support/errors.hpp"

namespace comd {
namespace {

thread_local std::function<void()> choreOfThread;

}  // namespace

Communicator::WhileWaiting::WhileWaiting(std::function<void()> chore) {
  choreOfThread = std::move(chore);
}

Communicator::WhileWaiting::~WhileWaiting() { choreOfThread = nullptr; }

void Communicator::WhileWaiting::doChore() {
  if (!choreOfThread) return;
  std::function<void()> chore = std::exchange(choreOfThread, nullptr);
  chore();
  choreOfThread = std::move(chore);
}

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
