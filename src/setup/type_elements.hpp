// Which element each type of a structure's atoms is. docs/input-files.md states the rules.
#pragma once

#include <string>
#include <vector>

#include "formats/structure_file.hpp"
#include "settings/config.hpp"
#include "setup/sources.hpp"

namespace comd {

struct TypeElements {
  std::vector<std::string> ofType;  // may be empty for a type without atoms
  std::vector<std::string> inUse;   // in the order of the species, with repeats
  std::vector<std::string> warnings;
};

/// Throws InputError if a type that has atoms is left without an element of the potential.
TypeElements matchTypes(const StructureTypes& types, const OfferedElements& offered,
                        const Config& config);

}  // namespace comd
