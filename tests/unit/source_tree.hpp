// Included before every unit test. It finds the project's files, wherever the checkout or the test
// program has been moved to, and points the macros COMD_SOURCE_DIR and COMD_POTS_DIR at them.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace comd {

/// $COMD_SOURCE_DIR, else the working folder if it is a checkout, else the one it was built from.
inline std::string findSourceTree() {
  const char* chosen = std::getenv("COMD_SOURCE_DIR");
  if (chosen == nullptr) chosen = std::filesystem::exists("pots/Cu_u6.eam") ? "." : COMD_BUILT_FROM;
  return std::filesystem::weakly_canonical(chosen).string();
}

inline const std::string sourceTree = findSourceTree();

}  // namespace comd

// They end in a string literal, so that another may follow them.
#define COMD_SOURCE_DIR ::comd::sourceTree + ""
#define COMD_POTS_DIR ::comd::sourceTree + "/pots"
