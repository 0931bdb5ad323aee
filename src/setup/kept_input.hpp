// For a caller that describes its start more than once: the checkpoint or structure file is read
// the first time, and may then change or go.
#pragma once

#include <memory>

#include "formats/checkpoint.hpp"
#include "formats/structure_file.hpp"

namespace comd {

/// This rank's share.
struct KeptInput {
  std::shared_ptr<const SavedState> checkpoint;
  std::shared_ptr<const Structure> structure;
};

}  // namespace comd
