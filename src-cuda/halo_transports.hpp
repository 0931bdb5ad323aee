// The ways for ghosts to travel between GPUs. All ranks make theirs together, and if one cannot,
// all throw InputError.
#pragma once

#include "backend/device.hpp"
#include "gpu.hpp"

namespace comd::cuda {

/// Through pinned host memory, or if `direct` by handing MPI the GPU's own buffers.
std::unique_ptr<HaloTransport> makeMpiTransport(Device& device, Gpu& gpu, const Communicator& ranks,
                                                bool direct);
std::unique_ptr<HaloTransport> makePeerTransport(Device& device, Gpu& gpu,
                                                 const Communicator& ranks);
std::unique_ptr<HaloTransport> makeNcclTransport(Device& device, Gpu& gpu,
                                                 const Communicator& ranks);

}  // namespace comd::cuda
