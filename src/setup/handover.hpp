// What one simulation leaves for the next in the same process: a restart without a file.
#pragma once

#include "formats/checkpoint.hpp"
#include "formats/dump_choices.hpp"

namespace comd {

/// A file that a stage has written. A later one that names it adds to it.
struct WrittenFile {
  std::string path;
  std::optional<DumpFormat> format;  // of a dump
  std::int64_t lastFrame = -1;
};

struct Handover : SavedState {
  std::vector<WrittenFile> files;  // of all stages so far
};

}  // namespace comd
