// What one simulation leaves for the next in the same process: a restart without a file.
#pragma once

#include "formats/checkpoint.hpp"

namespace comd {

struct Handover : SavedState {
  /// The files that it wrote. If the next writes the same ones, it adds to them.
  std::string thermo, dump;
  std::int64_t lastFrame = -1;
};

}  // namespace comd
