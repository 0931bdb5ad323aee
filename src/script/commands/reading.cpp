// The commands read_data and read_dump.
#include <set>

#include "formats/text_scanner.hpp"
#include "script/commands/commands.hpp"
#include "setup/shared_reading.hpp"

namespace comd::script {
namespace {

Cell cellOf(const Structure& file, const Model& model, const Vec3& shift) {
  const double unit = model.units.length;
  return {(file.origin + shift) * unit, (file.forScript.high + shift) * unit,
          fromColumns(file.cell[0], file.cell[1], file.cell[2]).tilt * unit,
          file.forScript.isTriclinic, model.specimen.faces};
}

std::vector<AtomState> atomsOf(const Structure& file, const Model& model, const Vec3& shift) {
  const Triangle toImages = inverse(fromColumns(file.cell[0], file.cell[1], file.cell[2]));
  std::vector<AtomState> atoms;
  atoms.reserve(file.atoms.size());
  for (const StructureAtom& given : file.atoms) {
    AtomState& atom =
        atoms.emplace_back(AtomState{.id = given.id,
                                     .species = static_cast<std::uint32_t>(given.type),
                                     .position = (given.position + shift) * model.units.length,
                                     .velocity = given.motion * model.units.velocity()});
    const Vec3 images = times(toImages, given.unwrapping);
    for (int axis = 0; axis < 3; ++axis)
      atom.image[axis] = model.specimen.faces.at(axis) == "pp"
                             ? static_cast<int>(std::clamp(std::rint(images[axis]), -1e9, 1e9))
                             : 0;
  }
  return atoms;
}

class DataReading {
 public:
  DataReading(Model& model, Arguments& args) : model_(model), path_(args.word("the file")) {
    while (args.more()) {
      if (args.take("add"))
        ids_ = isNumber(args.peek()) ? std::to_string(args.integer("the offset"))
                                     : args.oneOf("way to add", {"append", "merge"});
      if (args.take("offset")) {
        typeOffset_ = args.integer("the offset of the types");
        for (int k = 0; k < 4; ++k) args.integer("an offset");
      }
      if (args.take("shift")) shift_ = args.vector("the shift");
      if (args.take("group")) group_ = args.word("the group");
      if (args.take("extra/atom/types")) extraTypes_ = args.integer("the number of types");
      takesCoefficients_ &= !args.take("nocoeff");
      for (const std::string kind : {"bond", "angle", "dihedral", "improper", "special"}) {
        args.passOver("extra/" + kind + "/types");
        args.passOver("extra/" + kind + "/per/atom");
      }
    }
  }

  void carryOut() {
    if (specimen_.hasBox() == ids_.empty())
      throw InputError("the first data file takes no keyword add, and each later one needs it");
    model_.log.say("Reading data file ...");
    const Structure file =
        readSharedStructure(path_, model_.ranks, ScriptReading{specimen_.atomStyle});
    for (const std::string& warning : file.warnings) model_.log.warn(warning);
    if (model_.ranks.min(file.firstChargeLine) != Structure::noLine)
      model_.log.warn("the charges are dropped, since no force here depends on them");
    takeTypes(file);
    takeBox(cellOf(file, model_, shift_));
    const std::uint64_t idOffset =
        ids_ == "append" ? specimen_.table().idLimit() : parseInteger(ids_).value_or(0);
    const std::uint32_t bit = group_.empty() ? 0 : makeGroup(model_, group_);
    std::vector<AtomState> atoms = atomsOf(file, model_, shift_);
    for (AtomState& atom : atoms) {
      atom.id += idOffset;
      atom.species += typeOffset_;
      atom.groups = bit;
      specimen_.cell().wrap(atom);
    }
    specimen_.add(std::move(atoms));
    if (model_.ranks.max(std::ranges::adjacent_find(specimen_.atoms(), {}, &AtomState::id) !=
                         specimen_.atoms().end()))
      throw InputError("some ids of {} are taken already", path_);
    model_.log.say("  {} atoms", file.atomCount);
    for (Names words :
         takesCoefficients_ ? file.forScript.pairCoefficients : std::vector<Names>{}) {
      for (std::size_t k = 0; k < 2; ++k)
        words[k] = std::to_string(parseInteger(words[k]).value_or(0) + typeOffset_);
      setPairCoefficients(model_, words);
    }
  }

 private:
  void takeTypes(const Structure& file) {
    std::vector<AtomType>& types = specimen_.types;
    const std::int64_t needed = std::ssize(file.types) + typeOffset_;
    if (ids_.empty()) types.resize(std::min(needed + extraTypes_, StructureTypes::most));
    if (needed > std::ssize(types))
      throw InputError(
          "there is room for {} types, and {} needs {}: give the first file extra/atom/types",
          types.size(), path_, needed);
    const ScriptFacts& facts = file.forScript;
    for (std::size_t type = 0; type < facts.masses.size(); ++type) {
      if (facts.masses[type] > 0) types[type + typeOffset_].mass = facts.masses[type];
    }
    for (std::size_t type = 0; type < facts.labels.size(); ++type)
      types[type + typeOffset_].label = facts.labels[type];
  }

  /// A later file's box only widens the first.
  void takeBox(Cell cell) {
    if (specimen_.hasBox()) {
      const Cell& old = specimen_.cell();
      if (cell.tilt != old.tilt) throw InputError("{} has other tilts than the box", path_);
      for (int axis = 0; axis < 3; ++axis) {
        cell.low[axis] = std::min(cell.low[axis], old.low[axis]);
        cell.high[axis] = std::max(cell.high[axis], old.high[axis]);
      }
      cell.isTriclinic = old.isTriclinic;
    }
    cell.settle();
    specimen_.setCell(cell);
    describeBox(model_, "  ");
  }

  Model& model_;
  Specimen& specimen_ = model_.specimen;
  std::string path_, ids_, group_;
  std::int64_t typeOffset_ = 0, extraTypes_ = 0;
  Vec3 shift_;
  bool takesCoefficients_ = true;
};

class DumpReading {
 public:
  DumpReading(Model& model, Arguments& args)
      : model_(model), path_(args.word("the file")), step_(args.integer("the step")) {
    while (args.more()) {
      for (const char* field :
           {"x", "y", "z", "vx", "vy", "vz", "ix", "iy", "iz", "fx", "fy", "fz", "q"}) {
        if (args.take(field)) fields_.insert(field);
      }
      for (const auto& [keyword, answer] : {std::pair("box", &takesBox_),
                                            {"timestep", &takesStep_},
                                            {"replace", &replaces_},
                                            {"purge", &purges_},
                                            {"trim", &trims_}}) {
        if (args.take(keyword)) *answer = args.yesOrNo();
      }
      if (args.take("add")) adds_ = args.take("keep") ? "keep" : args.yesOrNo() ? "yes" : "no";
      args.takeOnly("format", "native");
      args.passOver("scaled");  // the file's headings tell these
      args.passOver("wrapped");
    }
  }

  void carryOut() {
    Specimen& specimen = model_.specimen;
    specimen.cell();
    const Structure file = readSharedStructure(path_, model_.ranks, ScriptReading{.step = step_});
    requireColumns(file.forScript.columns);
    if (takesBox_) {
      Cell cell = cellOf(file, model_, {});
      if (cell.isTriclinic != specimen.cell().isTriclinic)
        throw InputError("of the box and that of {}, only one is triclinic", path_);
      cell.settle();
      specimen.setCell(cell);
    }
    if (takesStep_) specimen.clock.setStep(step_);
    if (purges_) specimen.remove(std::vector<bool>(specimen.atoms().size(), true), false);
    std::vector<AtomState> others = atomsOf(file, model_, {});
    const std::vector<std::optional<AtomState>> found = specimen.table().aligned(others);
    std::vector<bool> areMissing;
    for (AtomState& atom : specimen.changeAtoms()) {
      const std::optional<AtomState>& given = found[areMissing.size()];
      if (given && replaces_) takeFields(atom, *given);
      areMissing.push_back(!given);
    }
    if (trims_) specimen.remove(areMissing, false);
    if (adds_ != "no") add(others);
    specimen.wrapAtoms();
    model_.log.say(
        "Scanning dump file ...\nReading snapshot from dump file ...\n  {} atoms in snapshot\n  {} "
        "atoms after read",
        file.atomCount, specimen.count());
  }

 private:
  void requireColumns(const Names& columns) {
    const auto has = [&](const std::string& name) { return std::ranges::count(columns, name) > 0; };
    isUnwrapped_ = !has("x") && !has("xs");
    for (const std::string& field : fields_) {
      const bool isThere =
          field[0] == 'v' ? has("vx") && has("vy") && has("vz") : field[0] != 'i' || has(field);
      if (!isThere)
        throw InputError("{} lacks the column {}, or another of its vector", path_, field);
    }
    if (!has("id") || (adds_ != "no" && !has("type")))
      throw InputError("{} needs the column id, and to add atoms also type", path_);
  }

  void takeFields(AtomState& atom, const AtomState& given) const {
    for (int axis = 0; axis < 3; ++axis) {
      const std::string x = componentNames[axis];
      if (fields_.contains(x)) atom.position[axis] = given.position[axis];
      if (fields_.contains("v" + x)) atom.velocity[axis] = given.velocity[axis];
      if (fields_.contains("i" + x)) atom.image[axis] = given.image[axis];
      if (isUnwrapped_ && fields_.contains(x)) atom.image[axis] = 0;
    }
  }

  void add(std::vector<AtomState> atoms) const {
    Specimen& specimen = model_.specimen;
    std::uint64_t id = specimen.table().idLimit() + model_.ranks.sumBefore(atoms.size());
    bool areKnown = true;
    for (AtomState& atom : atoms) {
      const AtomState given =
          std::exchange(atom, {.id = adds_ == "keep" ? atom.id : id++, .species = atom.species});
      takeFields(atom, given);
      areKnown = areKnown && atom.species < specimen.types.size();
    }
    if (!model_.ranks.min(areKnown))
      throw InputError("{} has a type above {}", path_, specimen.types.size());
    specimen.add(std::move(atoms));
  }

  Model& model_;
  std::string path_;
  std::int64_t step_;
  std::set<std::string> fields_;
  std::string adds_ = "no";
  bool takesBox_ = true, takesStep_ = true, replaces_ = true, purges_ = false, trims_ = false,
       isUnwrapped_ = false;
};

}  // namespace

Commands readingCommands() {
  return {{"read_data", commandOf<DataReading>}, {"read_dump", commandOf<DumpReading>}};
}

}  // namespace comd::script
