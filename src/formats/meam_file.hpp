// Reads MEAM's library of elements, and the file of parameters that may follow it.
#pragma once

#include <span>

#include "formats/potential_file.hpp"
#include "physics/meam_data.hpp"

namespace comd {

/// Whether the text starts as a library or a file of parameters does.
bool isMeamFile(std::string_view text);

/// `entries` are those of the library that the parameters number from 1. Throws InputError, naming
/// the file and line.
MeamData parseMeamFiles(std::span<const PotentialText> files, const std::vector<std::string>& entries, std::vector<std::string>& warnings);

// The two files.

void readMeamLibrary(const PotentialText& file, const std::vector<std::string>& entries, MeamData& data);

}  // namespace comd
