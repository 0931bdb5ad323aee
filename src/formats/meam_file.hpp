// Reads MEAM's library of elements, and the file of parameters that may follow it.
#pragma once

#include <span>

#include "formats/potential_file.hpp"
#include "physics/meam_data.hpp"

namespace comd {

/// Whether it starts as a library does. So may the comment of an EAM file.
bool isMeamLibrary(const PotentialText& file);

/// `entries` are those of the library that the parameters number from 1. Throws InputError, naming
/// the file and line.
MeamData parseMeamFiles(std::span<const PotentialText> files,
                        const std::vector<std::string>& entries,
                        std::vector<std::string>& warnings);

/// An entry of a library, with its own reference structure.
using LibraryEntry = std::pair<MeamData::Entry, MeamData::Reference>;

/// The first half of that. It also returns all the other entries that are sound.
std::vector<LibraryEntry> readMeamLibrary(const PotentialText& file,
                                          const std::vector<std::string>& entries, MeamData& data);

}  // namespace comd
