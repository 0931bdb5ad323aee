#include "script/runs/stage.hpp"

#include "parts/edits/fixed_faces.hpp"
#include "parts/fixes/constant_energy.hpp"
#include "parts/fixes/deform.hpp"
#include "parts/fixes/move.hpp"
#include "parts/fixes/nose_hoover.hpp"
#include "parts/fixes/shrink_wrap.hpp"
#include "script/model/keywords.hpp"

namespace comd::script {
namespace {

using NewParts = std::vector<std::shared_ptr<Part>>;

NewParts partsOfFixes(Model& model) {
  const Span& span = model.span;
  NewParts parts;
  for (const auto& fix : model.fixes) {
    for (std::size_t k = 0; k < fix->parts.size(); ++k) {
      const std::shared_ptr<Part> part = fix->parts[k]->clone();
      const auto* inSteps = dynamic_cast<const Fix*>(part.get());
      if (inSteps != nullptr ? !inSteps->actsIn(span.minimizes) : span.minimizes) continue;
      if (!fix->startsAnew && k < fix->last.size() && fix->last[k]->kind() == part->kind())
        part->takeStateOf(*fix->last[k]);
      part->firstStep = span.begin;
      part->firstTime = model.clock.origin.timeAt(span.begin, model.clock.timeStep);
      if (fix->quantity.anchor) part->memory = *fix->quantity.anchor;
      if (fix->prepare) fix->prepare(*part, k);
      parts.push_back(part);
    }
  }
  return parts;
}

/// LAMMPS sets the places of the atoms that `fix move` carries anew in each step, so an integrator
/// that has them too takes them nowhere.
void spareCarriedAtoms(Model& model, const NewParts& parts) {
  for (const auto& mover : parts) {
    const auto* move = dynamic_cast<const fixes::Move*>(mover.get());
    if (!mover->role().carries ||
        (move != nullptr && (axesWithout(move->displacement) & axesWithout(move->velocity)) != 0))
      continue;
    for (const auto& part : parts) {
      if (!part->role().integrates || countOf(model.specimen, part->atoms & mover->atoms) == 0)
        continue;
      model.log.warn(
          fmt::format("the fixes {0} and {1} have atoms in common, which only {0} will move",
                      mover->name, part->name));
      auto* chains = dynamic_cast<fixes::NoseHoover*>(part.get());
      if (chains != nullptr && !chains->thermometer.atoms && !chains->load.isGiven())
        chains->thermometer.atoms = part->atoms;
      part->atoms = part->atoms & ~mover->atoms;
    }
  }
}

/// The library moves all atoms unless some fix integrates, and is fastest without any fix.
void settleIntegrator(NewParts& parts) {
  const auto isFix = [](const auto& part) {
    return dynamic_cast<const Fix*>(part.get()) != nullptr;
  };
  const auto integrator =
      std::ranges::find_if(parts, [](const auto& part) { return part->role().integrates; });
  if (integrator == parts.end()) {
    Part& idle = *parts.emplace_back(std::make_shared<fixes::ConstantEnergy>());
    idle.name = "no integrator";
    idle.atoms = ~Selection{};
  } else if (const auto* newton = dynamic_cast<const fixes::ConstantEnergy*>(integrator->get());
             newton != nullptr && !newton->limit && newton->atoms.hasAll() &&
             std::ranges::count_if(parts, isFix) == 1) {
    parts.erase(integrator);
  }
}

/// The faces of the kind f that no tilt turns, and the space between them.
struct Enclosure {
  Axes low, high;
  Selection inside;

  Enclosure(const Cell& cell, double grace)
      : low(cell.facesOf("f", 0)), high(cell.facesOf("f", 1)) {
    const Axes isUpright{cell.tilt.x == 0 && cell.tilt.y == 0, cell.tilt.z == 0, true};
    Region bounds;
    for (int axis = 0; axis < 3; ++axis) {
      bounds.low[axis] = (low[axis] &= isUpright[axis]) ? cell.low[axis] - grace : -Selection::far;
      bounds.high[axis] =
          (high[axis] &= isUpright[axis]) ? cell.high[axis] + grace : Selection::far;
    }
    inside = Selection::block(bounds.low, bounds.high);
  }
  bool exists() const { return low != Axes{} || high != Axes{}; }
};

void addFaces(Model& model, NewParts& parts) {
  const Cell& cell = model.specimen.cell();
  if (const Enclosure enclosure(cell, model.lists.checks ? model.halfSkin() : 0);
      enclosure.exists() && !model.span.minimizes) {
    const auto faces = std::make_shared<edits::FixedFaces>();
    faces->name = "boundary";
    std::tie(faces->low, faces->high, faces->atoms, faces->lost) =
        std::tuple(enclosure.low, enclosure.high, ~enclosure.inside, model.thermo.lost);
    parts.push_back(faces);
  }
  const auto readsVolume = [](const auto& part) {
    return part->role().reads != Role::Virial::none ||
           (part->role().minimizes && part->role().reshapes != TriangleOf<bool>{});
  };
  if (!cell.hasFace("sm") || std::ranges::none_of(parts, readsVolume)) return;
  model.specimen.changeAtoms();  // so that the library gets the box as it has shrunk
  for (int axis = 0; axis < 3 && !model.span.minimizes; ++axis) {
    const auto wrap = std::make_shared<fixes::ShrinkWrap>();
    wrap->name = fmt::format("boundary {}", componentNames[axis]);
    wrap->low[axis] = cell.facesOf("sm", 0)[axis];
    wrap->high[axis] = cell.facesOf("sm", 1)[axis];
    wrap->onlyGrows = cell.faces.at(axis).find('m') != std::string::npos;
    if (wrap->low[axis] || wrap->high[axis]) parts.push_back(wrap);
  }
}

}  // namespace

Settings stageOf(Model& model) {
  constexpr double fastAtom = 20;  // eV
  const Span& span = model.span;
  NewParts parts = partsOfFixes(model);
  Settings stage;
  // Formulas also find the totals of their groups here, since they cannot in the midst of a step.
  for (const auto& part : parts) {
    forEachSchedule(*part, [&](std::string_view name, const Schedule& value) {
      const double first = value.at(static_cast<double>(span.first - span.begin));
      if (name == "temperature")
        stage.expectedTemperature = std::max(stage.expectedTemperature, first);
    });
  }
  addFaces(model, parts);
  if (span.minimizes) {
    stage.minimize = Tolerances{1e-9, 1e-8};  // where rounding takes over; the script's come first
    stage.minimizer = model.minStyle == "fire" || model.minStyle == "quickmin" ? "fire" : "cg";
    stage.keepsVelocities = stage.minimizer == "cg";
  } else {
    spareCarriedAtoms(model, parts);
    settleIntegrator(parts);
    const double kelvin = warmthOf(model.specimen, {Selection{}}, false).temperature({});
    stage.expectedTemperature = std::max(stage.expectedTemperature, kelvin);
    stage.expectsCollisions = span.last > span.first && highestKineticEnergy(model) > fastAtom;
  }
  stage.parts.assign(parts.begin(), parts.end());
  return stage;
}

Selection carriedIn(const Settings& stage) {
  for (const auto& part : stage.parts) {
    if (const auto* deform = dynamic_cast<const fixes::Deform*>(part.get()))
      return deform->remap == "x" ? deform->atoms : ~Selection{};
  }
  return {};
}

void dropLostAtoms(Model& model) {
  Specimen& specimen = model.specimen;
  const Enclosure enclosure(specimen.cell(), 0);
  const std::uint64_t lost = enclosure.exists() ? countOf(specimen, ~enclosure.inside) : 0;
  if (lost == 0) return;
  const std::string message =
      fmt::format("Lost atoms: original {} current {}", specimen.count(), specimen.count() - lost);
  if (model.thermo.lost == "error")
    throw InputError("{}: they lie beyond a face of the kind f", message);
  if (model.thermo.lost == "warn") model.log.warn(message);
  specimen.remove(specimen.marked(~enclosure.inside), false);
}

}  // namespace comd::script
