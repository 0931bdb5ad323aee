// Where outputs and their side files go, and what must not be in their way. What is
// required and not so is an InputError.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace comd {

/// Follows links, even to a file that is still to be made.
std::filesystem::path linkTarget(std::filesystem::path path);

/// The path of a side file: that of the target with `suffix` added. A name that would grow too long
/// has its end replaced by a hash.
std::string pathBeside(const std::string& path, const std::string& suffix);

/// The side file that is written first, and then takes the place of `path`.
inline std::string partialPath(const std::string& path) { return pathBeside(path, ".partial"); }

/// Writes `text` so that a reader, or a crash, never meets half of it. Returns false, and changes
/// nothing, if `path` is a device or a pipe, or if the side file cannot be written.
bool replaceWhole(const std::string& path, const std::string& text);

/// Leaves no trace, and does not touch a file that is there.
void requireWritable(const std::string& path);

/// So that nobody takes what an earlier run left there for this one's. A device or pipe stays.
void clearEarlier(const std::string& path);

/// A file that a run reads or writes. An empty path means none.
struct FileUse {
  std::string user;  // as a message names it
  std::string path;
};

/// Sees through links and "..", whether or not the files exist yet.
bool isSameFile(const std::string& first, const std::string& second);
void requireDifferent(const FileUse& first, const FileUse& second);

}  // namespace comd
