// The command delete_atoms.
#include <set>

#include "script/commands/commands.hpp"
#include "setup/overlaps.hpp"

namespace comd::script {
namespace {

/// In the order of their ids, each of `some` goes if one of the `others` that is still there is too
/// close. Across a periodic face, LAMMPS does not know who has gone, and takes the lower id.
std::vector<bool> overlapping(Model& model, double distance, std::uint32_t some,
                              std::uint32_t others) {
  const auto has = [](std::uint32_t groups, std::uint32_t bit) { return (groups & bit) == bit; };
  Specimen& specimen = model.specimen;
  specimen.table();
  specimen.wrapAtoms();
  std::vector<ClosePair> pairs =
      closePairs(specimen.atoms(), specimen.cell().space(Precision::fp64), distance, model.ranks);
  std::erase_if(pairs, [&](const ClosePair& pair) {
    return !has(pair.groups, some) || !has(pair.otherGroups, others);
  });
  pairs = model.ranks.gathered<ClosePair>(pairs);
  std::ranges::sort(pairs, {}, &ClosePair::id);
  std::set<std::uint64_t> gone;
  for (const ClosePair& pair : pairs) {
    const bool isMutual = has(pair.groups, others) && has(pair.otherGroups, some);
    if (pair.crossesFace ? !isMutual || pair.id <= pair.otherId : !gone.contains(pair.otherId))
      gone.insert(pair.id);
  }
  std::vector<bool> marks;
  for (const AtomState& atom : specimen.atoms()) marks.push_back(gone.contains(atom.id));
  return marks;
}

std::function<std::vector<bool>()> readRandomDeletion(Model& model, Arguments& args) {
  const bool isCount = args.oneOf("style", {"fraction", "count"}) == "count";
  const double amount = args.number("the amount");
  const bool isExact = args.yesOrNo();
  Selection some = model.group(args.word("the group"));
  if (!args.take("NULL")) some = some & model.region(args.word("the region"));
  return [=, &model, seed = args.integer("the seed", 1)] {
    if (amount < 0 || (!isCount && amount > 1)) throw InputError("the amount is out of range");
    if (!isCount && !isExact)
      return model.specimen.marked(some & Selection::byChance(amount, scramble(seed)));
    std::vector<bool> marks = model.specimen.marked(some);
    const auto there = static_cast<double>(countMarked(marks, model.ranks));
    if (isCount && isExact && amount > there)
      throw InputError("only {} atoms can be deleted", there);
    keepSome(marks, model.specimen.atoms(),
             static_cast<std::uint64_t>(isCount ? std::min(amount, there) : amount * there), seed,
             model.ranks);
    return marks;
  };
}

void deleteAtomsCommand(Model& model, Arguments& args) {
  Specimen& specimen = model.specimen;
  const std::string style =
      args.oneOf("style", {"group", "region", "overlap", "random", "variable"});
  std::function<std::vector<bool>()> choose;
  if (style == "random") {
    choose = readRandomDeletion(model, args);
  } else if (style == "overlap") {
    const double distance = args.number("the distance") * model.units.length;
    const std::uint32_t some = model.groupBit(args.word("the first group")),
                        others = model.groupBit(args.word("the second group"));
    choose = [=, &model] {
      if (!(distance > 0 && distance <= 20))
        throw InputError("the distance must be above 0, and at most 20 Angstroms");
      return overlapping(model, distance, some, others);
    };
  } else if (style == "variable") {
    choose = [&model, name = args.word("the variable")] { return markedBy(model, name); };
  } else {
    const std::string name = args.word("the " + style);
    choose = [&specimen, some = style == "group" ? model.group(name) : model.region(name)] {
      return specimen.marked(some);
    };
  }
  bool renumbers = specimen.atomStyle == "atomic" || specimen.atomStyle == "charge";
  while (args.more()) {
    if (args.take("compress")) renumbers &= args.yesOrNo();
    args.passOver("bond");
    args.takeOnly("mol", "no");
  }
  args.done();
  const std::uint64_t before = specimen.count();
  specimen.remove(choose(), renumbers);
  model.log.say("Deleted {} atoms, new total = {}", before - specimen.count(), specimen.count());
}

}  // namespace

Commands deletionCommands() { return {{"delete_atoms", deleteAtomsCommand}}; }

}  // namespace comd::script
