#include "formats/output_paths.hpp"

#include <fcntl.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <fstream>

#include "support/descriptor.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace comd {

namespace fs = std::filesystem;

fs::path linkTarget(fs::path path) {
  constexpr int mostLinks = 40;  // as in Linux
  std::error_code error;
  for (int links = 0; links < mostLinks && fs::is_symlink(path, error); ++links)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

std::string pathBeside(const std::string& path, const std::string& suffix) {
  const fs::path target = linkTarget(path);
  const std::string whole = target.string();
  const std::size_t nameLength = target.filename().string().size();
  if (nameLength + suffix.size() <= NAME_MAX && whole.size() + suffix.size() < PATH_MAX)
    return whole + suffix;
  const std::string end = fmt::format("~{:08x}{}", hashOfBytes(whole) >> 32, suffix);
  const std::size_t replaced = std::min(end.size(), nameLength);
  return whole.substr(0, whole.size() - replaced) + end.substr(0, replaced);
}

bool replaceWhole(const std::string& path, const std::string& text) {
  std::error_code error;
  if (path.empty() || (fs::exists(path, error) && !fs::is_regular_file(path, error))) return false;
  const std::string partial = partialPath(path);
  fs::remove(partial, error);  // it may be a link to another file
  std::ofstream file(partial);
  file << text;
  file.close();
  if (file) fs::rename(partial, linkTarget(path), error);
  if (file && !error) return true;
  fs::remove(partial, error);
  return false;
}

void requireWritable(const std::string& path) {
  const auto refuse = [&](int cause) {
    throw InputError("cannot write {}: {}", path, std::strerror(cause));
  };
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) refuse(EISDIR);
  if (fs::exists(path, ignored)) {
    if (access(path.c_str(), W_OK) != 0) refuse(errno);
    return;
  }
  const fs::path target = linkTarget(path);
  if (!Descriptor(open(target.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)))
    refuse(errno);
  fs::remove(target, ignored);
}

void clearEarlier(const std::string& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return;
  requireWritable(path);
  if (!fs::remove(linkTarget(path), error))
    fs::resize_file(path, 0, error);  // in a read-only folder
  if (error) throw InputError("cannot write {}: {}", path, error.message());
}

bool isSameFile(const std::string& first, const std::string& second) {
  if (first.empty() || second.empty()) return false;
  std::error_code error;
  const auto resolve = [&error](const fs::path& path) {
    const fs::path resolved = fs::weakly_canonical(fs::absolute(linkTarget(path), error), error);
    return error ? path.lexically_normal() : resolved;
  };
  return fs::equivalent(first, second, error) || resolve(first) == resolve(second);
}

void requireDifferent(const FileUse& first, const FileUse& second) {
  if (isSameFile(first.path, second.path))
    throw InputError("{} and {} name the same file, '{}'", first.user, second.user, second.path);
}

}  // namespace comd
