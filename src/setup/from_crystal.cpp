#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "setup/held_atoms.hpp"
#include "setup/sources.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

/// By species. Without --composition, all sites go to the first element.
std::vector<double> fractionsOf(const Config& config, const System& system) {
  std::vector<double> fractions(system.potential.elements.size());
  if (config.composition.empty()) fractions[0] = 1;
  for (const auto& [element, fraction] : config.composition) {
    const int species = speciesOf(system.potential, element);
    if (species < 0) {
      throw InputError("--composition names {}, but the elements in use are {}", element,
                       fmt::join(system.settings.elements, ", "));
    }
    fractions[species] = fraction;
  }
  return fractions;
}

Lattice latticeOf(const Config& config, const Element& host) {
  if (config.lattice) return *config.lattice;
  if (const auto lattice = choiceNamed<Lattice>(host.lattice)) return *lattice;
  if (host.lattice.empty() && !config.eam)
    throw InputError("pair terms give {} no lattice: choose one with --lattice and -l", host.name);
  throw InputError(
      "the potential file gives {} the lattice '{}': choose one with --lattice fcc|bcc|hcp{}",
      host.name, host.lattice,
      config.latticeConstant > 0 || host.latticeConstant > 0 ? "" : ", and its constant with -l");
}

double latticeConstantOf(const Config& config, const Element& host) {
  if (config.latticeConstant > 0) return config.latticeConstant;
  if (host.latticeConstant > 0) return host.latticeConstant;
  throw InputError("the potential file gives {} the lattice constant {}: choose one with -l",
                   host.name, host.latticeConstant);
}

/// Where some are to be held, the host makes the atoms.
std::vector<AtomState> sitesOf(const Crystal& crystal, const Box& box, const Holder& holder,
                               Share share) {
  std::vector<AtomState> atoms;
  const std::uint64_t cells = product<std::uint64_t>(crystal.cells);
  for (std::uint64_t k = share.first(cells); k < share.end(cells); ++k) {
    const std::uint64_t row = k / crystal.cells.x;
    const Int3 cell{static_cast<int>(k % crystal.cells.x), static_cast<int>(row % crystal.cells.y),
                    static_cast<int>(row / crystal.cells.y)};
    for (int member = 0; member < crystal.basisSize; ++member) {
      AtomState& atom = atoms.emplace_back(crystal.site(cell, member));
      atom.position = box.snap(atom.position);
    }
  }
  holder.apply(atoms, [&](std::size_t k) { return atoms[k].position; });
  return atoms;
}

}  // namespace

void startFromCrystal(System& system, const Config& config, Inputs& inputs,
                      const Communicator& ranks) {
  if (!config.elements) {
    for (const auto& part : config.composition) system.settings.elements.push_back(part.first);
  }
  loadPotential(system, inputs, ranks);
  const std::vector<double> fractions = fractionsOf(config, system);
  const Element& host =
      system.potential.elements[std::ranges::max_element(fractions) - fractions.begin()];
  const Lattice lattice = latticeOf(config, host);
  const double constant = latticeConstantOf(config, host);

  Crystal crystal(lattice, constant, config.cells);
  crystal.seed = system.settings.seed;
  crystal.origin.z = config.vacuum / 2;
  system.atomCount = static_cast<double>(crystal.siteCount());
  double before = 0;
  for (std::size_t species = 0; species < fractions.size(); ++species) {
    before += fractions[species];
    if (before > 1 - 2e-6) break;  // the last one present takes the rest
    crystal.speciesEnd[species] = static_cast<std::uint64_t>(std::round(before * system.atomCount));
  }
  system.enclose({crystal.size(), {}}, config.vacuum, config.periodic.value_or(allAxes));
  system.initial.crystal = crystal;
  if (!config.freeze.layers.empty())
    system.loadAtoms = [=, box = system.box, holder = Holder(config.freeze, ranks)] {
      return sitesOf(crystal, box, holder, ranks.share());
    };
  system.initial.temperature = config.initialTemperature();
  system.atomSource = fmt::format("{} x {} x {} {} cells of {} Angstroms", config.cells.x,
                                  config.cells.y, config.cells.z, nameOf(lattice), constant);
}

}  // namespace comd
