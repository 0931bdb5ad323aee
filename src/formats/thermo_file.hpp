// The rows as CSV, written as they come.
#pragma once

#include <string>

#include "formats/resumption.hpp"
#include "formats/row.hpp"
#include "support/descriptor.hpp"

namespace comd {

/// One rank writes it. Every call throws InputError if the file cannot be written.
class ThermoFile {
 public:
  /// A file that is there already is emptied, unless it is to be extended.
  ThermoFile(std::string path, bool extend);

  void write(const Row& row);
  /// Returns once all rows are on the disk.
  void sync();

  static SoundPart findSoundPart(std::istream& file, const Measurement& now);

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  Descriptor file_;
  bool hasHeader_ = false;
};

}  // namespace comd
