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
  ThermoFile(std::string path, std::vector<std::string> elements, bool extend);

  void write(const Row& row);
  /// Whether it is that file, and the last row written had the columns of this one.
  bool takes(const std::string& path, const Row& row,
             const std::vector<std::string>& elements) const;
  /// Returns once all rows are on the disk.
  void sync();

  /// Unless it `isKnown` to be this run's, it must have the energy of `now` at that step.
  static SoundPart findSoundPart(std::istream& file, const Row& now,
                                 const std::vector<std::string>& elements, bool isKnown);

 private:
  [[noreturn]] void fail() const;

  std::string path_, header_;
  std::vector<std::string> elements_;
  Descriptor file_;
  bool hasHeader_ = false;
};

}  // namespace comd
