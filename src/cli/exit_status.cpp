#include "cli/exit_status.hpp"

#include <cstdio>
#include <cstring>

namespace comd {

void printError(const std::string& message) {
  std::fputs(("CoMD: error: " + message + "\n").c_str(), stderr);
}

std::string messageOf(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

int statusOfWrites(const Console& console, std::vector<std::string> problems) {
  if (console.writeError() != 0)
    problems.push_back(fmt::format("cannot write stdout: {}", std::strerror(console.writeError())));
  std::erase(problems, "");
  for (const std::string& problem : problems) printError(problem);
  return problems.empty() ? exitStatus::success : exitStatus::broken;
}

int statusOfVerdict(const Verdict& verdict, bool strict, int writeStatus) {
  if (verdict.failed()) return exitStatus::failed;
  const bool warned = !verdict.reasons().empty();
  return strict && warned ? std::max(writeStatus, exitStatus::failed) : writeStatus;
}

}  // namespace comd
