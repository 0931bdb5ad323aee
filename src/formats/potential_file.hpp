// Reads funcfl, setfl and eam/fs files. The content decides the format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "physics/eam_data.hpp"

namespace comd {

/// The text of a potential file, and what to call it in messages.
struct PotentialText {
  std::string name;
  std::string text;
};

/// Reads `folder`/`file` (an absolute `file` stands alone). The two copper tables are built in,
/// and used when the default folder does not hold them. Throws InputError.
PotentialText loadPotentialText(const std::string& folder, const std::string& file);

/// Throws InputError, naming the file and line, unless the text is a whole, sound potential.
EamData parseEamFile(std::string_view text, const std::string& name);

/// The named elements alone, in that order. Throws InputError if one is not in `data`.
EamData selectElements(const EamData& data, const std::vector<std::string>& names);

}  // namespace comd
