#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "setup/sources.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

/// By species. Without --composition, all sites go to the first element.
std::vector<double> fractionsOf(const Options& options, const System& system) {
  std::vector<double> fractions(system.potential.elements.size());
  if (options.composition.empty()) fractions[0] = 1;
  for (const auto& [element, fraction] : options.composition) {
    const int species = speciesOf(system.potential, element);
    if (species < 0) {
      throw InputError("--composition names {}, but the elements in use are {}", element,
                       fmt::join(system.settings.elements, ", "));
    }
    fractions[species] = fraction;
  }
  return fractions;
}

Lattice latticeOf(const Options& options, const Element& host) {
  if (options.lattice) return *options.lattice;
  if (const auto lattice = choiceNamed<Lattice>(host.lattice)) return *lattice;
  throw InputError(
      "the potential file gives {} the lattice '{}': choose one with --lattice fcc|bcc|hcp{}",
      host.name, host.lattice,
      options.latticeConstant > 0 || host.latticeConstant > 0 ? "" : ", and its constant with -l");
}

double latticeConstantOf(const Options& options, const Element& host) {
  if (options.latticeConstant > 0) return options.latticeConstant;
  if (host.latticeConstant > 0) return host.latticeConstant;
  throw InputError("the potential file gives {} the lattice constant {}: choose one with -l",
                   host.name, host.latticeConstant);
}

}  // namespace

void startFromCrystal(System& system, const Options& options, const Communicator& ranks) {
  if (options.elements.empty()) {
    for (const auto& part : options.composition) system.settings.elements.push_back(part.first);
  }
  loadPotential(system, ranks);
  const std::vector<double> fractions = fractionsOf(options, system);
  const Element& host =
      system.potential.elements[std::ranges::max_element(fractions) - fractions.begin()];
  const Lattice lattice = latticeOf(options, host);
  const double constant = latticeConstantOf(options, host);

  Crystal crystal(lattice, constant, options.cells);
  crystal.origin.z = options.vacuum / 2;
  system.atomCount = static_cast<double>(crystal.siteCount());
  double before = 0;
  for (std::size_t species = 0; species < fractions.size(); ++species) {
    before += fractions[species];
    if (before > 1 - 2e-6) break;  // the last one present takes the rest
    crystal.speciesEnd[species] = static_cast<std::uint64_t>(std::round(before * system.atomCount));
  }
  system.enclose(crystal.size(), options.vacuum);
  system.initial.crystal = crystal;
  system.initial.temperature = options.temperature;
  system.atomSource = fmt::format("{} x {} x {} {} cells of {} Angstroms", options.cells.x,
                                  options.cells.y, options.cells.z, nameOf(lattice), constant);
}

}  // namespace comd
