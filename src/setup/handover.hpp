// What one simulation leaves for the next in the same process: a restart without a file.
#pragma once

#include "formats/checkpoint.hpp"
#include "formats/dump_choices.hpp"

namespace comd {

/// A file that a stage has written. A later one that names it adds to it.
struct WrittenFile {
  std::string path;
  std::optional<DumpFormat> format;       // of a dump
  std::optional<std::int64_t> lastFrame;  // unknown after a failed write
};

struct Handover : SavedState {
  std::vector<WrittenFile> files;  // of all stages so far
  bool restarted = false;  // the first began at a checkpoint, whose run may have written others
};

}  // namespace comd
