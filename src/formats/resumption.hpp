// A restart goes on with the thermo file and the dump of the run before it. That run may have been
// killed in the middle of a line, or long after its last checkpoint.
#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <optional>
#include <string>

namespace comd {

/// What a file holds of the steps up to a checkpoint's, in whole rows or frames.
struct SoundPart {
  std::uint64_t bytes = 0;
  std::optional<std::int64_t> lastStep;
};

using FindSoundPart = SoundPart (*)(std::istream& file, std::int64_t step);

inline constexpr const char* cutSuffix = ".cut";

/// Moves what follows the sound part to a new file beside this one, and says so through `note`.
/// Throws InputError.
SoundPart cutBackTo(std::int64_t step, const std::string& path, FindSoundPart find,
                    const std::function<void(const std::string&)>& note);

/// Reads a line that was written to its end. After a crash, a file may end in zeros instead.
inline bool readWholeLine(std::istream& file, std::string& line) {
  return std::getline(file, line) && !file.eof() && line.find('\0') == line.npos;
}

}  // namespace comd
