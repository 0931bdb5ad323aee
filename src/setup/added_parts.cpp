#include "setup/added_parts.hpp"

#include "formats/row.hpp"
#include "parts/edit.hpp"
#include "parts/fix.hpp"
#include "parts/groups.hpp"
#include "setup/implied_parts.hpp"

namespace comd {
namespace {

/// Names go into CSV, XYZ and LAMMPS files as they are.
void requirePlainName(const std::string& name, const char* ofWhat) {
  const auto isPlain = [](unsigned char letter) {
    return letter < 128 && (std::isalnum(letter) != 0 || letter == '_');
  };
  if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, isPlain) ||
      std::isalpha(static_cast<unsigned char>(name[0])) == 0)
    throw InputError(
        "the name of {} must be a letter, and up to 63 more letters, digits or underscores",
        ofWhat);
}

bool mayShareColumns(const std::string& one, const std::string& other) {
  return (one + "_").starts_with(other + "_") || (other + "_").starts_with(one + "_");
}

std::vector<OwnedPart> copiesOf(const Parts& parts) {
  std::vector<OwnedPart> copies;
  for (const auto& part : parts) copies.emplace_back(part->clone());
  return copies;
}

/// Runs `work`, and says in its refusal which part that is about.
void about(const Part& part, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", part.label(), error.what());
  }
}

/// The parts that were added at one step share their anchors.
void giveMemory(Part& part, const std::vector<Part*>& others) {
  const Role role = part.role();
  const int wanted = role.anchors ? 1 : role.memories;
  if (wanted == 0) return;
  std::uint32_t taken = 0;
  for (const Part* other : others) {
    const Role its = other->role();
    if (other->memory < 0) continue;
    taken |= ((1U << (its.anchors ? 1 : its.memories)) - 1) << other->memory;
    if (role.anchors && its.anchors && !role.movesAnchors && !its.movesAnchors &&
        other->firstStep == part.firstStep && other->isAnchorFresh)
      return void(part.memory = other->memory);
  }
  for (int slot = 0; slot + wanted <= mostMemories; ++slot) {
    if ((taken >> slot & ((1U << wanted) - 1)) == 0) return void(part.memory = slot);
  }
  throw InputError(
      "each atom has room for {} vectors of starting places or means, and they are in use: remove "
      "a part that has one",
      mostMemories);
}

/// Iterations count as steps, but the energy must not change under the minimiser.
void refuseRampsInSteps(Part& fix, std::int64_t step) {
  forEachSchedule(fix, [&](std::string_view /*field*/, const Schedule& value) {
    if (value.inSteps && value.times.back() > static_cast<double>(step - fix.firstStep))
      throw InputError("a ramp in steps would go on during the minimisation: give it a time");
  });
}

void refuseClashes(const System& system) {
  const Settings& settings = system.settings;
  TriangleOf<const Part*> drivers;
  int pushers = 0;
  for (const auto& part : settings.parts) {
    if (!settings.swap.empty() && !part->isImplied() && mayShareColumns(part->name, "swap"))
      throw InputError("--swap cannot be combined with {}, which has its columns", part->label());
    const auto* fix = dynamic_cast<const Fix*>(part.get());
    if (fix == nullptr || !fix->actsIn(settings.minimize.has_value())) continue;
    const Role role = fix->role();
    if ((pushers += role.pushes ? 1 : 0) > Push::most)
      throw InputError("at most {} outside forces can act at once", Push::most);
    if (settings.minimize)
      about(*fix, [&] { refuseRampsInSteps(*fix->clone(), system.initial.step); });
    if (fix->loadOnMinimum() && settings.pressureControl)
      throw InputError("{} cannot be combined with --pressure: both relax the box", fix->label());
    for (int k = 0; k < componentCount; ++k) {
      const Part* earlier = drivers[k];
      if (role.reshapes[k] && earlier != nullptr) {
        throw InputError("{} and {} would both change {} of the box", earlier->label(),
                         fix->label(), componentNames[k]);
      }
      if (role.reshapes[k] || fix->loadOnMinimum()) drivers[k] = fix;
    }
  }
}

/// The box that the fixes of the stage before were about to take the atoms to.
void takeUpOutline(System& system, const Outline& outline) {
  InitialState& initial = system.initial;
  const auto [corner, cell] = Space{system.box, initial.corner}.followed(outline);
  const Space next{system.box.reshaped(cell, system.settings.precision), corner};
  initial.corner = next.corner;
  if (next.box == system.box) return;
  const auto carry = [deformation =
                          Deformation{system.box, next.box}](std::vector<AtomState> atoms) {
    for (AtomState& atom : atoms) {
      atom.position = deformation(atom.position);
      atom.origin = atom.origin + times(deformation.gradient, atom.origin);
      atom = wrapped(atom, deformation.to);
    }
    return atoms;
  };
  initial.atoms = carry(std::move(initial.atoms));
  if (system.loadAtoms)
    system.loadAtoms = [carry, load = system.loadAtoms] { return carry(load()); };
  initial.checksum.reset();
  system.box = next.box;
}

}  // namespace

const Part& addPart(CheckpointHeader& header, std::unique_ptr<Part> part) {
  Parts& parts = header.settings.parts;
  if (parts.size() >= mostParts) throw InputError("a simulation takes {} parts at most", mostParts);
  const auto* edit = dynamic_cast<const Edit*>(part.get());
  if (edit == nullptr && dynamic_cast<const Fix*>(part.get()) == nullptr &&
      dynamic_cast<const Compute*>(part.get()) == nullptr)
    throw InputError("{} cannot be added by itself", part->label());

  const auto isTaken = [&](const std::string& name) {
    return isReservedName(name) || std::ranges::any_of(parts, [&](const auto& other) {
             return mayShareColumns(name, other->stem());
           });
  };
  std::string stem = part->kind();
  if (isTaken(stem + "0")) std::erase(stem, '_');  // beside a part "heat", "heat_flux" always is
  for (int number = 1; part->name.empty(); ++number) {
    const std::string name = number > 1 ? stem + std::to_string(number) : stem;
    if (!isTaken(name)) part->name = name;
  }
  requirePlainName(part->name, "a part");
  if (isTaken(part->name))
    throw InputError("the name '{}' is taken, or its columns could be those of another",
                     part->name);

  const std::vector<OwnedPart> earlier = copiesOf(parts);
  std::vector<Part*> others;
  for (const OwnedPart& other : earlier)
    forEachWithin(*other.get(), [&](Part& one) { others.push_back(&one); });
  about(*part, [&] {
    forEachWithin(*part, [&](Part& one) {
      one.firstStep = header.step;
      one.firstTime = header.timeOrigin.timeAt(header.step, header.settings.timeStep);
      if (auto* compute = dynamic_cast<Compute*>(&one)) {
        compute->checkAmong(earlier);
        compute->meet(earlier);
      }
      giveMemory(one, others);
      others.push_back(&one);
    });
  });
  return *parts.emplace_back(std::move(part));
}

std::shared_ptr<const Part> removePart(Settings& settings, const std::string& name) {
  const auto found = std::ranges::find(settings.parts, name, &Part::name);
  if (found == settings.parts.end() || (*found)->isImplied())
    throw InputError("no part of this simulation has the name '{}'", name);
  auto part = *found;
  settings.parts.erase(found);
  return part;
}

void ageAnchors(Parts& parts) {
  for (auto& part : parts) {
    std::unique_ptr<Part> aged = part->clone();
    forEachWithin(*aged, [](Part& one) { one.isAnchorFresh = false; });
    part = std::move(aged);
  }
}

std::uint32_t nameGroup(Settings& settings, const std::string& name) {
  requirePlainName(name, "a group");
  addGroup(settings.groups, name);
  return groupBit(settings.groups, name);
}

void checkSelection(const Selection& atoms, const System& system) {
  atoms.requireWellFormed();
  for (const Term& term : atoms.terms) {
    if (term.kind == Term::Kind::group &&
        groupBit(system.settings.groups, atoms.names[term.number]) == 0)
      throw InputError("there is no group '{}'", atoms.names[term.number]);
    if (term.kind == Term::Kind::element) speciesNamed(atoms.names[term.number], system.settings);
  }
  if (atoms.goesByPlace() && system.orientation.turns())
    throw InputError(
        "a region names axes, but the cell is rotated: turn it so that a lies along x and b in the "
        "xy plane");
}

void checkPart(Part& part, const System& system) {
  const Settings& settings = system.settings;
  std::vector<OwnedPart> earlier = copiesOf(settings.parts);
  earlier.erase(
      std::ranges::find(earlier, part.name, [](const OwnedPart& one) { return one->name; }),
      earlier.end());
  about(part, [&] {
    forEachWithin(part, [&](Part& one) {
      for (const Field& field : one.allParameters()) {
        if (const auto* some = std::get_if<Selection*>(&field.value))
          checkSelection(**some, system);
        const auto* maybe = std::get_if<std::optional<Selection>*>(&field.value);
        if (maybe != nullptr && (*maybe)->has_value()) checkSelection(***maybe, system);
      }
      one.check({settings, system.box, system.potential.cutoff});
      if (const auto* compute = dynamic_cast<const Compute*>(&one)) compute->checkAmong(earlier);
      if (!one.role().isIsotropic && system.orientation.turns())
        throw InputError(
            "it names axes, but the cell is rotated: turn it so that a lies along x and b in the "
            "xy plane");
    });
  });
}

void settleParts(System& system) {
  Settings& settings = system.settings;
  const Settings& earlier = system.earlier();
  InitialState& initial = system.initial;
  const bool isSameImplied = implyParts(system);
  settings.needs = needsOf(settings.parts, settings.minimize.has_value());
  for (const auto& part : settings.parts) checkPart(*part->clone(), system);
  refuseClashes(system);
  if (system.replacesAtoms &&
      (settings.needs.memories > 0 || std::ranges::any_of(settings.groups, &std::string::size))) {
    throw InputError(
        "other atoms would have none of the groups and starting places: remove those first, or "
        "change the atoms that are there");
  }

  initial.fixesGoOn = initial.fixesGoOn && isSameImplied && !settings.minimize &&
                      !earlier.minimize && !initial.temperature && !initial.removesRigidMotion &&
                      settings.timeStep == earlier.timeStep &&
                      settings.maxMove == earlier.maxMove && settings.masses == earlier.masses &&
                      settings.seed == earlier.seed;
  const std::optional<Outline> outline = system.keepsBox() ? system.before->outline : std::nullopt;
  // A fix that leaves atoms behind must itself take them to that box.
  const bool waits =
      outline && !settings.minimize && std::ranges::any_of(settings.parts, [](const auto& part) {
        return part->role().shifts && part->role().reshapes != TriangleOf<bool>{};
      });
  if (outline && !initial.fixesGoOn && !waits) takeUpOutline(system, *outline);
  initial.outline =
      initial.fixesGoOn || waits ? outline.value() : Outline{initial.corner, system.box.cell()};
}

}  // namespace comd
