// Reads funcfl, setfl, eam/fs and adp files. The content decides the format.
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
  std::vector<std::string> paths;  // where it was looked for, up to where it was found
  std::string warning;             // if another file may have been meant
};

/// The files that -p names: one, or a list with commas unless a file has that very name.
std::vector<std::string> potentialFileNames(const std::string& folder, const std::string& list);

/// The first there is of: `folder`/`file`; a built-in table, if the folder is the default; `file`
/// as it stands, if the folder is the default or `file` has one of its own. Throws InputError.
PotentialText loadPotentialText(const std::string& folder, const std::string& file);

/// What it takes to mix a funcfl file with others.
struct Funcfl {
  std::string name;
  EamData data;
  EamData::Table charge;  // Z(r), of which `data` has only the square
};

/// Throws InputError, naming the file and line, unless the text is a whole, sound potential.
EamData parseEamFile(std::string_view text, const std::string& name);
/// Likewise, and if it has another format.
Funcfl parseFuncfl(std::string_view text, const std::string& name);

/// These elements alone, in that order. One that `data` lacks gets tables of zeros.
EamData selectElements(const EamData& data, const std::vector<Element>& elements);

}  // namespace comd
