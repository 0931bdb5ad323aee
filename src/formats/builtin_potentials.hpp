// The files of pots/, built into the program so that it runs from any folder.
#pragma once

#include <string_view>

namespace comd {

/// The text of the bundled file with that name; empty if there is none.
std::string_view builtinPotential(std::string_view file);

}  // namespace comd
