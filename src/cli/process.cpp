#include "cli/process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace comd {
namespace {

std::atomic<bool> stopSignalled = false;

}  // namespace

void guardStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);  // takes the lowest free number
  }
  std::signal(SIGPIPE, SIG_IGN);
}

void catchStopSignals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stopSignalled = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
}

bool stopWasSignalled() { return stopSignalled; }

}  // namespace comd
