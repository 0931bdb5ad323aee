#include "formats/resumption.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "formats/output_paths.hpp"
#include "support/errors.hpp"

namespace comd {

namespace fs = std::filesystem;

SoundPart cutBackTo(std::int64_t step, const std::string& path, const FindSoundPart& find,
                    const std::vector<std::string>& outputs,
                    const std::function<void(const std::string&)>& note) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return {};
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot read {}: {}", path, std::strerror(errno));
  const SoundPart sound = find(file);
  if (file.bad()) throw InputError("cannot read {}: {}", path, std::strerror(errno));
  if (sound.bytes == fs::file_size(path, error)) return sound;

  const auto isTaken = [&](const std::string& name) {
    return fs::exists(fs::symlink_status(name, error)) ||
           std::ranges::any_of(outputs,
                               [&](const std::string& other) { return isSameFile(name, other); });
  };
  std::string aside = pathBeside(path, ".cut");
  for (int attempt = 2; isTaken(aside); ++attempt)
    aside = pathBeside(path, fmt::format(".cut-{}", attempt));
  std::ofstream rest(aside, std::ios::binary);
  file.clear();
  rest << file.seekg(static_cast<std::streamoff>(sound.bytes)).rdbuf();
  rest.close();
  if (!rest || fs::file_size(aside, error) != fs::file_size(path, error) - sound.bytes)
    throw InputError("cannot write {}: {}", aside, std::strerror(errno));
  fs::resize_file(path, sound.bytes, error);
  if (error) throw InputError("cannot write {}: {}", path, error.message());
  note(sound.bytes > 0
           ? fmt::format("Note: what {} held after step {} is now in {}.", path, step, aside)
           : fmt::format("Note: {} was of another run or had other columns, and is now in {}.",
                         path, aside));
  return sound;
}

}  // namespace comd
