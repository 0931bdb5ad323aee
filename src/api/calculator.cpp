#include "api/calculator.hpp"

#include "checks/totals_audit.hpp"
#include "formats/frame.hpp"
#include "setup/sources.hpp"
#include "setup/structure_cell.hpp"
#include "support/discard.hpp"

namespace comd {
namespace {

/// Every call has the checks of a step. An audit costs as much as a hundred small calls.
bool isAudited(std::int64_t call) { return call <= 1 || call == 8 || call % 512 == 0; }

Config atRest(Config config) {
  config.temperature = 0;
  config.freeze.release = true;
  config.structure = callersAtoms;
  return config;
}

System describeOnce(const Config& config, std::shared_ptr<const Structure> atoms,
                    const Communicator& rank) {
  Inputs inputs{.structure = std::move(atoms)};
  return describeSystem(config, inputs, rank);
}

}  // namespace

Calculator::Calculator(Config config, std::shared_ptr<const Structure> atoms, const Caller& caller,
                       const Communicator& rank)
    : config_(atRest(std::move(config))),
      system_(describeOnce(config_, atoms, rank)),
      placement_(place(system_, caller, false, rank)),
      setup_(makeSetup(system_, placement_.workers, placement_.grid)),
      dynamics_(placement_.backend->makeDynamics(setup_, nullptr)),
      auditor_(setup_, *dynamics_, placement_.backend->auditCost()),
      species_(setup_.initial.atoms.size()) {
  dynamics_->beginStage(
      placement_.backend->makePairEngine(setup_.potential, setup_.settings.precision));
  auditor_.beginStage({});
  for (const StructureType& type : atoms->types) elements_.push_back(type.element);
  for (const AtomState& atom : setup_.initial.atoms)
    species_[atom.id] = static_cast<std::uint8_t>(atom.species);
  discard(setup_.initial.atoms);
  onCard_.reset();
}

Calculator::~Calculator() { onCard_.emplace(placement_, std::nothrow); }

bool Calculator::moveTo(const Structure& atoms) {
  const OnCard onCard(placement_);
  if (atoms.atoms.size() != species_.size() ||
      !std::ranges::equal(atoms.types, elements_, {}, &StructureType::element))
    return false;
  const StructureCell cell(atoms, config_, setup_.ranks);
  const Box before = dynamics_->status().box;
  const Box given = cell.box(), box(cell.cell, setup_.settings.precision, cell.periodic);
  constexpr double mostStretch = 0.25;  // more may pass a limit, which only a new one would refuse
  if (box.periodic() != before.periodic() || box.gridStep() != before.gridStep() ||
      !(Deformation{setup_.domains.box(), box}.largestStretch() <= mostStretch))
    return false;

  positions_.resize(atoms.atoms.size());
  std::vector<std::uint8_t> ofType;
  for (const std::string& element : elements_)
    ofType.push_back(static_cast<std::uint8_t>(speciesOf(setup_.potential, element)));
  bool transmutes = false;
  for (const StructureAtom& atom : atoms.atoms) {
    positions_[atom.id] = box.wrap(box.snap(cell.wrapped(given, atom.position)));
    transmutes |= std::exchange(species_[atom.id], ofType[atom.type]) != ofType[atom.type];
  }
  system_.orientation = cell.orientation;
  dynamics_->jumpTo(box, positions_, std::span(species_).first(transmutes ? species_.size() : 0));
  return true;
}

Calculator::Results Calculator::results(bool withStress) {
  const OnCard onCard(placement_);
  const Measurement now = dynamics_->stepper().measure();
  const Orientation& orientation = system_.orientation;
  Results results{.energy = now.potential, .pastTable = now.pastTable};
  if (withStress) {
    const Triangle virial = dynamics_->virialTensor();
    auditTrace(setup_, now, virial);
    results.stress = aseStress(virial, now.box, orientation);
  }
  const std::vector<AtomRecord> atoms = dynamics_->atoms();
  if (setup_.settings.fullCheck) auditor_.checkAll(atoms);
  if (isAudited(now.step)) auditor_.checkFrame(atoms, now);

  results.energies.resize(atoms.size());
  results.forces.resize(atoms.size());
  results.stresses.resize(withStress ? atoms.size() : 0);
  for (const auto& [atom, result] : atoms) {
    if (!positions_.empty() && now.box.wrap(atom.position) != positions_.at(atom.id))
      throw CheckFailure(now.step, "{atom} is not where it was put", atom.id);
    if (atom.species != species_.at(atom.id))
      throw CheckFailure(now.step, "{atom} is not of the element that it was given", atom.id);
    results.energies.at(atom.id) = result.energy;
    results.forces[atom.id] = orientation.toFile(result.force);
    if (withStress)
      results.stresses[atom.id] = aseStress(result.stress * 0.5, now.box, orientation);
  }
  return results;
}

}  // namespace comd
