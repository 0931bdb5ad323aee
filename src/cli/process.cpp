#include "cli/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>

namespace comd {
namespace {

std::atomic<bool> stopSignalled = false;

/// Without a launcher, Open MPI 4 would start a daemon that only spawning needs. Without that, all
/// runs on a node would share one temporary folder, which the first to end removes.
void prepareToRunAlone() {
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  for (const char* launchersOrUsers :
       {"PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID", "ALPS_APP_PE", "OMPI_MCA_orte_tmpdir_base"}) {
    if (std::getenv(launchersOrUsers) != nullptr) return;
  }
  std::error_code unusable;
  const auto folder = std::filesystem::temp_directory_path(unusable) /
                      fmt::format("comd.{}.{}", getuid(), getpid());
  if (!unusable) setenv("OMPI_MCA_orte_top_session_dir", folder.c_str(), 0);
}

}  // namespace

void prepareProcess() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);  // takes the lowest free number
  }
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);

  prepareToRunAlone();
  // Open MPI sets up shared file pointers, which are never used here. Its other ways to do so take
  // lock files, or a semaphore whose name every job would share.
  setenv("OMPI_MCA_sharedfp", "individual", 0);
  // Otherwise each kernel would be loaded at its first launch, inside the timed loop.
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);
}

void catchStopSignals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stopSignalled = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
}

bool stopWasSignalled() { return stopSignalled; }

}  // namespace comd
