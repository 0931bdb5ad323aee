// How this program was built. What does not apply, or is not known, is empty.
#pragma once

#include <string>

namespace comd {

struct Build {
  std::string commit, compiler, flags;
  std::string nvcc, cudaRuntime, cudaArchitectures;
};

Build thisBuild();

}  // namespace comd
