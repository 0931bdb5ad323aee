#include "setup/potential_files.hpp"

#include "formats/funcfl_mixing.hpp"
#include "formats/meam_file.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

EamData parseTexts(const std::vector<PotentialText>& files) {
  if (files.size() == 1) return parseEamFile(files[0].text, files[0].name);
  std::vector<Funcfl> parts;
  parts.reserve(files.size());
  for (const PotentialText& file : files) parts.push_back(parseFuncfl(file.text, file.name));
  return mixFuncfl(parts);
}

}  // namespace

PotentialFiles::PotentialFiles(std::vector<PotentialText> texts, bool areMeam)
    : files(std::move(texts)) {
  try {
    if (!areMeam) data = parseTexts(files);
  } catch (const InputError&) {
    if (!isMeamLibrary(files[0])) throw;
    throw InputError(
        "{} is a MEAM library: list its entries with --meam-elements, in the order in which the "
        "parameters number them",
        files[0].name);
  }
}

std::vector<PotentialText> readSharedPotential(const std::string& folder, const std::string& list,
                                               const Communicator& ranks) {
  std::vector<PotentialText> files;
  ranks.collectively([&] {
    if (!ranks.isRoot()) return;
    for (const std::string& name : potentialFileNames(folder, list))
      files.push_back(loadPotentialText(folder, name));
  });
  files.resize(ranks.max(files.size()));
  for (PotentialText& file : files) {
    for (std::string* text : {&file.name, &file.text, &file.warning}) ranks.broadcast(*text);
    file.paths.resize(ranks.max(file.paths.size()));
    for (std::string& path : file.paths) ranks.broadcast(path);
  }
  return files;
}

}  // namespace comd
