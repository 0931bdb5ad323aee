#include "support/build.hpp"

#include "build_facts.hpp"
#include "commit.hpp"

comd::Build comd::thisBuild() {
  return {COMD_COMMIT, COMD_COMPILER,     COMD_FLAGS,
          COMD_NVCC,   COMD_CUDA_RUNTIME, COMD_CUDA_ARCHITECTURES};
}
