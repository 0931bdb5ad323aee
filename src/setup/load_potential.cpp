#include <fmt/format.h>

#include <algorithm>

#include "formats/potential_file.hpp"
#include "setup/sources.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr double mostTablePoints = 3e7;  // kernels count a table's bytes in 31 bits

const char* formatName(EamFormat format) {
  return format == EamFormat::funcfl ? "funcfl" : format == EamFormat::setfl ? "setfl" : "eam/fs";
}

}  // namespace

int speciesOf(const Potential& potential, const std::string& element) {
  const auto found = std::ranges::find(potential.elements, element, &Element::name);
  return found == potential.elements.end() ? -1
                                           : static_cast<int>(found - potential.elements.begin());
}

void loadPotential(System& system, const Communicator& ranks, bool skipUnknown) {
  Settings& settings = system.settings;
  if (!settings.eam) {
    system.potential = pairPotentials().at(settings.pair);
    settings.elements = {system.potential.elements[0].name};
    return;
  }
  PotentialText file;
  ranks.collectively([&] {
    if (ranks.isRoot()) file = loadPotentialText(settings.potDir, settings.potName);
  });
  ranks.broadcast(file.name);
  ranks.broadcast(file.text);
  const EamData data = parseEamFile(file.text, file.name);
  std::erase_if(settings.elements, [&](const std::string& name) {
    return skipUnknown && std::ranges::count(data.elements, name, &Element::name) == 0;
  });
  if (settings.elements.empty()) settings.elements = {data.elements[0].name};
  if (settings.elements.size() > mostSpecies) {
    throw InputError("{} elements are in use; the limit is {}", settings.elements.size(),
                     mostSpecies);
  }
  const double points =
      std::pow(settings.elements.size(), 2) * static_cast<double>(data.pair[0].size());
  if (points > mostTablePoints) {
    throw InputError(
        "{}: the pairs of elements in use have {:.3g} points in all; the limit is {:g}", file.name,
        points, mostTablePoints);
  }
  system.potentialSource = fmt::format("{}, {}", file.name, formatName(data.format));
  system.potential = eamPotential(selectElements(data, settings.elements), settings.convention);
}

}  // namespace comd
