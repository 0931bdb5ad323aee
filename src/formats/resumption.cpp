#include "formats/resumption.hpp"

#include <cerrno>
#include <cstring>

#include "formats/output_paths.hpp"
#include "support/errors.hpp"

namespace comd {

namespace fs = std::filesystem;

SoundPart cutBackTo(std::int64_t step, const std::string& path, FindSoundPart find,
                    const std::function<void(const std::string&)>& note) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return {};
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot read {}: {}", path, std::strerror(errno));
  const SoundPart sound = find(file, step);
  if (file.bad()) throw InputError("cannot read {}: {}", path, std::strerror(errno));
  if (sound.bytes == fs::file_size(path, error)) return sound;

  std::string aside = pathBeside(path, cutSuffix);
  for (int attempt = 2; fs::exists(fs::symlink_status(aside, error)); ++attempt)
    aside = pathBeside(path, fmt::format("{}-{}", cutSuffix, attempt));
  std::ofstream rest(aside, std::ios::binary);
  file.clear();
  rest << file.seekg(static_cast<std::streamoff>(sound.bytes)).rdbuf();
  rest.close();
  if (!rest || fs::file_size(aside, error) != fs::file_size(path, error) - sound.bytes)
    throw InputError("cannot write {}: {}", aside, std::strerror(errno));
  fs::resize_file(path, sound.bytes, error);
  if (error) throw InputError("cannot write {}: {}", path, error.message());
  note(fmt::format("Note: what {} held after step {} is now in {}.", path, step, aside));
  return sound;
}

}  // namespace comd
