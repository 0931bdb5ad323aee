// Where the files that -d and -p name are found.
#include <fmt/format.h>

#include <filesystem>
#include <sstream>

#include "formats/builtin_potentials.hpp"
#include "formats/input_file.hpp"
#include "formats/potential_file.hpp"
#include "formats/text_scanner.hpp"

namespace comd {
namespace {

namespace fs = std::filesystem;

bool isThere(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::string textOf(const std::string& path) {
  constexpr std::streamsize longest = 1 << 30;
  InputFile file(path, "potential file");
  const std::streamsize length = file.ignore(longest + 1).gcount();  // a gzipped one does not say
  if (length > longest) throw InputError("the potential file {} holds over 1 GiB", path);
  std::string text(length, '\0');
  file.clear();
  file.seekg(0).read(text.data(), length);
  return text;
}

}  // namespace

std::vector<std::string> potentialFileNames(const std::string& folder, const std::string& list) {
  if (isThere(fs::path(folder) / list) || isThere(list)) return {list};
  std::vector<std::string> names;
  std::istringstream stream(list + ",");
  for (std::string name; std::getline(stream, name, ',');) {
    if (name.empty()) throw InputError("-p {}: a file's name is missing from the list", list);
    names.push_back(name);
  }
  if (names.size() == 2 && names[1] == "NULL")
    names.pop_back();  // LAMMPS's word for no MEAM parameters
  return names;
}

PotentialText loadPotentialText(const std::string& folder, const std::string& file) {
  const std::string inFolder = fs::path(folder) / file;
  const bool defaultFolder = folder == "pots";
  if (!isThere(inFolder) && inFolder != file) {
    const std::string_view builtin = builtinPotential(file);
    if (defaultFolder && !builtin.empty()) {
      return {file + " (built in)", std::string(builtin), {inFolder}};
    }
    if (defaultFolder || fs::path(file).has_parent_path()) {
      if (isThere(file)) return {file, textOf(file), {inFolder, file}};
      throw InputError(
          "cannot read the potential file {}: there is neither that nor {}; -d names its folder",
          inFolder, file);
    }
  }
  PotentialText found{inFolder, textOf(inFolder), {inFolder}};
  std::error_code ignored;
  const bool fromHere = file.starts_with("./") || file.starts_with("../");
  if (fromHere && fs::is_regular_file(file, ignored) && textOf(file) != found.text) {
    found.warning =
        fmt::format("the potential is {}, which differs from {}; -d . takes that", inFolder, file);
  }
  return found;
}

}  // namespace comd
