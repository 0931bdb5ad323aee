#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/funcfl_mixing.hpp"
#include "formats/potential_file.hpp"
#include "setup/sources.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr double mostTablePoints = 3e7;  // kernels count a table's bytes in 31 bits

const char* formatName(EamFormat format) {
  return format == EamFormat::funcfl ? "funcfl" : format == EamFormat::setfl ? "setfl" : "eam/fs";
}

/// One rank reads them for all.
std::vector<PotentialText> loadTexts(const Settings& settings, const Communicator& ranks) {
  std::vector<PotentialText> files;
  ranks.collectively([&] {
    if (!ranks.isRoot()) return;
    for (const std::string& name : potentialFileNames(settings.potDir, settings.potName))
      files.push_back(loadPotentialText(settings.potDir, name));
  });
  files.resize(ranks.max(files.size()));
  for (PotentialText& file : files) {
    for (std::string* text : {&file.name, &file.text, &file.warning}) ranks.broadcast(*text);
    file.paths.resize(ranks.max(file.paths.size()));
    for (std::string& path : file.paths) ranks.broadcast(path);
  }
  return files;
}

EamData parseTexts(const std::vector<PotentialText>& files) {
  if (files.size() == 1) return parseEamFile(files[0].text, files[0].name);
  std::vector<Funcfl> parts;
  parts.reserve(files.size());
  for (const PotentialText& file : files) parts.push_back(parseFuncfl(file.text, file.name));
  return mixFuncfl(parts);
}

void loadEam(System& system, Inputs& inputs, const Communicator& ranks,
             const ElementChooser& choose) {
  Settings& settings = system.settings;
  if (!inputs.potential) {
    const auto read = std::make_shared<PotentialFiles>(loadTexts(settings, ranks));
    for (PotentialText& file : read->files) {
      if (!inputs.keepsAll) std::string().swap(file.text);
    }
    inputs.potential = read;
  }
  const auto& [files, data] = *inputs.potential;
  std::vector<std::string> names;
  for (const PotentialText& file : files) {
    names.push_back(file.name);
    system.potentialFiles.insert(system.potentialFiles.end(), file.paths.begin(), file.paths.end());
    if (!file.warning.empty()) system.warnings.push_back(file.warning);
  }
  const std::string name = fmt::format("{}", fmt::join(names, " and "));
  system.potentialSource = fmt::format("{}, {}", name, formatName(data.format));

  if (choose) settings.elements = choose({data.elements, system.potentialSource, files.size()});
  settings.elements = withoutRepeats(settings.elements);
  if (settings.elements.empty()) settings.elements = {data.elements[0].name};
  if (settings.elements.size() > mostSpecies) {
    throw InputError("{} elements are in use; the limit is {}", settings.elements.size(),
                     mostSpecies);
  }
  const double points =
      std::pow(settings.elements.size(), 2) * static_cast<double>(data.pair[0].size());
  if (points > mostTablePoints) {
    throw InputError(
        "{}: the pairs of elements in use have {:.3g} points in all; the limit is {:g}", name,
        points, mostTablePoints);
  }
  std::optional<Potential>& last = inputs.lastPotential;
  if (!last || last->wide != settings.meetsClosePairs() ||
      !std::ranges::equal(last->elements, settings.elements, {}, &Element::name))
    last = eamPotential(selectElements(data, settings.elements), settings.convention,
                        settings.meetsClosePairs());
  system.potential = *last;
}

}  // namespace

PotentialFiles::PotentialFiles(std::vector<PotentialText> texts)
    : files(std::move(texts)), data(parseTexts(files)) {}

std::vector<std::string> withoutRepeats(const std::vector<std::string>& names) {
  std::vector<std::string> distinct;
  for (const std::string& name : names) {
    if (std::ranges::count(distinct, name) == 0) distinct.push_back(name);
  }
  return distinct;
}

int speciesOf(const Potential& potential, const std::string& element) {
  const auto found = std::ranges::find(potential.elements, element, &Element::name);
  return found == potential.elements.end() ? -1
                                           : static_cast<int>(found - potential.elements.begin());
}

void loadPotential(System& system, Inputs& inputs, const Communicator& ranks,
                   const ElementChooser& choose) {
  Settings& settings = system.settings;
  if (settings.eam) {
    loadEam(system, inputs, ranks, choose);
  } else {
    system.potential = pairPotentials().at(settings.pair);
    if (choose) choose({system.potential.elements, system.potential.name});
    settings.elements = {system.potential.elements[0].name};
  }
  // The fingerprint is made by now, and stays that of the file.
  for (const auto& [element, mass] : settings.masses) {
    const int species = speciesOf(system.potential, element);
    if (species < 0) {
      throw InputError("--mass names {}, but the elements in use are {}", element,
                       fmt::join(settings.elements, ", "));
    }
    system.potential.elements[species].mass = mass;
  }
}

}  // namespace comd
