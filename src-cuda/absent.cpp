// Stands in for the CUDA back end in a build without nvcc.
#include "engine/any_backend.hpp"
#include "support/errors.hpp"

namespace comd {

GpuCount countGpus() { return {0, "this build has no CUDA back end"}; }

std::unique_ptr<AnyBackend> openCudaBackend(const GpuSettings& /*settings*/) {
  throw InputError("{}", countGpus().whyNone);
}

}  // namespace comd
