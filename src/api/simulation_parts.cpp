// The calls of a Simulation that concern its parts and groups.
#include "api/simulation.hpp"
#include "parts/groups.hpp"
#include "parts/monte_carlo.hpp"
#include "setup/added_parts.hpp"
#include "setup/edits.hpp"

namespace comd {
namespace {

bool isFix(const Part& part) { return dynamic_cast<const Fix*>(&part) != nullptr; }

}  // namespace

std::string Simulation::add(const Part& part) {
  if (const auto* edit = dynamic_cast<const Edit*>(&part); edit != nullptr && !edit->repeats())
    throw InputError("{} acts only once: apply it", part.label());
  const OnCard onCard(placement());
  CheckpointHeader before = soundStage().header();
  std::string name = addPart(before, part.clone()).name;
  System next = following(before, {}, {}, [&](AtomEditor& editor) {
    if (isFix(part)) editor.disturb();
  });
  next.newParts = {name};
  enter(std::move(next), {});
  return name;
}

void Simulation::remove(const std::string& name) {
  const OnCard onCard(placement());
  CheckpointHeader before = soundStage().header();
  const bool disturbs = isFix(*removePart(before.settings, name));
  enter(following(before, {}, {},
                  [&](AtomEditor& editor) {
                    if (disturbs) editor.disturb();
                  }),
        {});
}

std::uint64_t Simulation::setGroup(const std::string& name, const Selection& atoms) {
  const OnCard onCard(placement());
  CheckpointHeader before = soundStage().header();
  checkSelection(atoms, system_);
  const bool isNew = groupBit(before.settings.groups, name) == 0;
  const std::uint32_t bit = nameGroup(before.settings, name);
  if (isNew) enter(following(before, {}, {}, [](AtomEditor& /*editor*/) {}), {});
  std::uint64_t count = 0;
  soundStage().withParts([&](StageParts& parts) {
    parts.mark(atoms, bit);
    count = parts.count(Selection::group(name));
  });
  if (!isNew) edit({}, {}, [](AtomEditor& editor) { editor.disturb(); });
  return count;
}

void Simulation::removeGroup(const std::string& name) {
  const OnCard onCard(placement());
  CheckpointHeader before = soundStage().header();
  if (groupBit(before.settings.groups, name) == 0) throw InputError("there is no group '{}'", name);
  dropGroup(before.settings.groups, name);
  enter(following(before, {}, {}, [](AtomEditor& /*editor*/) {}), {});
}

Simulation::Edited Simulation::apply(const Edit& given) {
  if (given.repeats()) throw InputError("{} acts again and again: add it", given.label());
  const OnCard onCard(placement());
  const std::unique_ptr<Part> copy = given.clone();
  const Names brought = given.role().brings;
  if (dynamic_cast<const MonteCarlo*>(&given) != nullptr) {  // whose trials need its elements
    System next = following(soundStage().header(), {}, brought, [](AtomEditor& /*editor*/) {});
    checkPart(*copy, next);
    if (next.settings.elements != system_.settings.elements) enter(std::move(next), {});
  }
  Stage& stage = soundStage();
  checkPart(*copy, system_);
  Turnover turnover;
  stage.withParts([&](StageParts& parts) { turnover = parts.editOnce(static_cast<Edit&>(*copy)); });
  Edited edited{0, placement().workers.sum(turnover.added.size()), turnover.removed,
                turnover.warnings, turnover.trials};
  edit({}, brought,
       [&](AtomEditor& editor) { edited.firstAdded = editor.turnOver(turnover, *auditor_); });
  return edited;
}

void Simulation::turnOver(const Turnover& turnover) {
  System next = following(stage_->header(), {}, {},
                          [&](AtomEditor& editor) { editor.turnOver(turnover, *auditor_); });
  // It is still the same job.
  next.steps = system_.steps;
  next.job = system_.job;
  next.atomSource = system_.atomSource;
  beginDynamics(adopt(std::move(next)));
}

Vec3 Simulation::corner() {
  const OnCard onCard(placement());
  return soundStage().header().corner;
}

Measured Simulation::measure(const Part& compute) {
  const OnCard onCard(placement());
  Stage& stage = soundStage();
  const OwnedPart copy(compute.clone());
  copy->name.clear();
  checkPart(*copy.get(), system_);
  forEachWithin(*copy.get(), [&](const Part& part) {
    const auto* inner = dynamic_cast<const Compute*>(&part);
    if (part.role().anchors || (inner != nullptr && inner->nextSample(0) != INT64_MAX))
      throw InputError(
          "{} follows the atoms over time: add it first, or name the one that was added",
          part.label());
    if (part.role().unwraps && !system_.settings.unwraps)
      throw InputError("{} needs unwrapped places: add it first", part.label());
  });
  Measured found{};
  stage.withParts([&](StageParts& parts) { found = parts.measure(parts.resolve(copy)); });
  return found;
}

void Simulation::inspect(const std::function<void(Meter&)>& work) {
  const OnCard onCard(placement());
  soundStage().withParts([&](StageParts& parts) {
    Meter meter = parts.sampledMeter();
    work(meter);
  });
}

std::vector<std::uint64_t> Simulation::idsOf(const Selection& atoms) {
  const OnCard onCard(placement());
  Stage& stage = soundStage();
  checkSelection(atoms, system_);
  std::vector<std::uint64_t> ids;
  stage.withParts([&](StageParts& parts) { ids = parts.ids(atoms); });
  return ids;
}

}  // namespace comd
