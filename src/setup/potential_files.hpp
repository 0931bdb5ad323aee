// A potential's files, read and parsed, before any of their elements is picked.
#pragma once

#include <optional>

#include "formats/potential_file.hpp"
#include "parallel/communicator.hpp"

namespace comd {

struct PotentialFiles {
  std::vector<PotentialText> files;
  std::optional<EamData> data;  // of all their elements, unless they are MEAM's

  /// Throws InputError.
  explicit PotentialFiles(std::vector<PotentialText> texts, bool areMeam = false);
};

/// The files that -p lists. One rank reads them for all.
std::vector<PotentialText> readSharedPotential(const std::string& folder, const std::string& list,
                                               const Communicator& ranks);

}  // namespace comd
