// A restart goes on with the thermo file and the dump of the run before it. That run may have been
// killed in the middle of a line, or long after its last checkpoint.
#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace comd {

/// What a file holds of the steps up to a checkpoint's, in whole rows or frames.
struct SoundPart {
  std::uint64_t bytes = 0;
  std::optional<std::int64_t> lastStep;
};

/// Nothing of a file is sound if it does not fit the restart's first row: it is another run's.
using FindSoundPart = std::function<SoundPart(std::istream& file)>;

/// Moves what follows the sound part to a new file beside this one, which is none of `outputs`, and
/// says so through `note`. Throws InputError.
SoundPart cutBackTo(std::int64_t step, const std::string& path, const FindSoundPart& find,
                    const std::vector<std::string>& outputs,
                    const std::function<void(const std::string&)>& note);

/// Reads a line that was written to its end. After a crash, a file may end in zeros instead.
inline bool readWholeLine(std::istream& file, std::string& line) {
  return std::getline(file, line) && !file.eof() && line.find('\0') == line.npos;
}

}  // namespace comd
