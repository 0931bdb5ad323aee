// The commands that change the types, places and ids of atoms.
#include <numbers>

#include "formats/text_scanner.hpp"
#include "script/commands/changes.hpp"
#include "script/commands/commands.hpp"
#include "script/commands/park_miller.hpp"

namespace comd::script {
namespace {

/// It is given the atoms that the command has chosen, and leaves those marked that it has changed.
using Setter = std::function<void(std::vector<bool>& marks)>;

Setter readRandomTypes(Model& model, const std::string& keyword, Arguments& args) {
  const std::size_t type = model.type(args.word("the type"));
  const double amount = args.number("the amount");
  return [=, &model, seed = args.integer("the seed", 1)](std::vector<bool>& marks) {
    const std::vector<AtomState>& atoms = model.specimen.atoms();
    const auto count = static_cast<double>(countMarked(marks, model.ranks));
    if (amount < 0 || amount > (keyword == "type/subset" ? count : 1))
      throw InputError("the amount is out of range");
    if (keyword == "type/fraction") {
      for (std::size_t k = 0; k < atoms.size(); ++k)
        marks[k] =
            marks[k] &&
            ParkMiller(seed, atoms[k].position * (1 / model.units.length)).uniform() <= amount;
    } else {
      keepSome(marks, atoms,
               static_cast<std::uint64_t>(keyword == "type/ratio" ? amount * count : amount), seed,
               model.ranks);
    }
    changeMarked(model, marks, [&](AtomState& atom, std::size_t /*k*/) { atom.species = type; });
  };
}

Setter setterOf(Model& model, const std::string& word,
                const std::function<void(AtomState&, double)>& set) {
  return [=, &model](std::vector<bool>& marks) {
    if (word == "NULL") return;
    const Values values = valuesFor(model, word, marks);
    changeMarked(model, marks, [&](AtomState& atom, std::size_t k) { set(atom, values[k]); });
  };
}

Setter readType(Model& model, Arguments& args) {
  std::string word = args.word("the type");
  if (!word.starts_with("v_")) word = std::to_string(model.type(word) + 1);
  return [=, &model](std::vector<bool>& marks) {
    const Values types = valuesFor(model, word, marks);
    const auto most = static_cast<double>(model.specimen.types.size());
    bool areKnown = true;
    changeMarked(model, marks, [&](AtomState& atom, std::size_t k) {
      areKnown = areKnown && types[k] >= 1 && types[k] < most + 1;
      if (areKnown) atom.species = static_cast<std::uint32_t>(types[k]) - 1;
    });
    if (!model.ranks.min(areKnown)) throw InputError("a type must be from 1 to {}", most);
  };
}

void setCommand(Model& model, Arguments& args) {
  const std::string style = args.oneOf("style", {"atom", "type", "group", "region"}),
                    which = args.word("the " + style);
  std::vector<std::pair<std::string, Setter>> setters;
  const Units& units = model.units;
  while (args.more()) {
    if (args.take("type")) setters.emplace_back("type", readType(model, args));
    for (const char* keyword : {"type/fraction", "type/ratio", "type/subset"}) {
      if (args.take(keyword)) setters.emplace_back(keyword, readRandomTypes(model, keyword, args));
    }
    for (int axis = 0; axis < 3; ++axis) {
      const std::string x = componentNames[axis];
      if (args.take(x))
        setters.emplace_back(x, setterOf(model, args.word(x), [=](AtomState& atom, double value) {
                               atom.position[axis] = value * units.length;
                             }));
      if (args.take("v" + x))
        setters.emplace_back("v" + x,
                             setterOf(model, args.word(x), [=](AtomState& atom, double value) {
                               atom.velocity[axis] = value * units.velocity();
                             }));
    }
    for (int axis = args.take("image") ? 0 : 3; axis < 3; ++axis) {
      setters.emplace_back(
          "image", setterOf(model, args.word("an image flag"), [=](AtomState& atom, double value) {
            atom.image[axis] = static_cast<int>(std::clamp(value, -1e9, 1e9));
          }));
    }
    args.takeOnly("charge", "0");
  }
  args.done();

  std::vector<bool> chosen;
  if (style == "group" || style == "region") {
    chosen = model.specimen.marked(style == "group" ? model.group(which) : model.region(which));
  } else {
    const Range range = style == "type" ? model.types(which) : Range(which, INT64_MAX, "an id");
    for (const AtomState& atom : model.specimen.atoms())
      chosen.push_back(
          range.has(static_cast<std::int64_t>(style == "type" ? atom.species : atom.id) + 1));
  }
  model.log.say("Setting atom values ...");
  for (const auto& [keyword, set] : setters) {
    std::vector<bool> marks = chosen;
    set(marks);
    model.log.say("  {} settings made for {}", countMarked(marks, model.ranks), keyword);
  }
}

/// By the right-hand rule.
Vec3 turnedAbout(const Vec3& arm, Vec3 axis, double degrees) {
  axis = unitAlong(axis);
  const double angle = degrees * std::numbers::pi / 180;
  const Vec3 along = axis * dot(arm, axis), across = arm - along;
  return along + across * cosine(angle) + cross(axis, across) * sine(angle);
}

void displaceAtomsCommand(Model& model, Arguments& args) {
  const Selection group = model.group(args.word("the group"));
  const std::string style = args.oneOf("style", {"move", "ramp", "random", "rotate"});
  LengthScale scale(model);
  std::array<Values, 3> moves;
  Names words;
  std::function<void(AtomState&, std::size_t)> move;
  if (style == "move") {
    for (int axis = 0; axis < 3; ++axis) words.push_back(args.word("a displacement"));
    move = [&](AtomState& atom, std::size_t k) {
      atom.position = atom.position + scale({moves[0][k], moves[1][k], moves[2][k]});
    };
  } else if (style == "ramp") {
    move = [&, ramp = Gradient(args, args.axis())](AtomState& atom, std::size_t /*k*/) {
      atom.position[ramp.axis] += ramp.at(atom.position, scale);
    };
  } else if (style == "random") {
    const Vec3 most = args.vector("a displacement");
    move = [&, most, seed = args.integer("the seed", 1)](AtomState& atom, std::size_t /*k*/) {
      ParkMiller random(seed, atom.position * (1 / model.units.length));
      for (int axis = 0; axis < 3; ++axis)
        atom.position[axis] += scale(most[axis], axis) * 2 * (random.uniform() - 0.5);
    };
  } else {
    const Vec3 point = args.vector("the point"), axis = args.vector("the axis");
    if (axis == Vec3{}) throw InputError("the axis must have a direction");
    move = [&, point, axis, angle = args.number("the angle")](AtomState& atom, std::size_t /*k*/) {
      atom.position =
          scale(point) +
          turnedAbout(model.specimen.cell().unwrapped(atom) - scale(point), axis, angle);
      atom.image = {};
    };
  }
  while (args.more()) scale.take(args);
  args.done();
  const std::vector<bool> marks = model.specimen.marked(group);
  for (std::size_t axis = 0; axis < words.size(); ++axis)
    moves.at(axis) = valuesFor(model, words[axis], marks);
  changeMarked(model, marks, move);
  model.specimen.wrapAtoms();
  model.log.say("Displacing atoms ...");
}

void resetAtomsCommand(Model& model, Arguments& args) {
  args.oneOf("style", {"id"});
  args.takeOnly("sort", "no");
  args.done();
  model.specimen.remove(std::vector<bool>(model.specimen.atoms().size()), true);
}

void massCommand(Model& model, Arguments& args) {
  const Range range = model.types(args.word("the type"));
  const double mass = args.number("the mass");
  args.done();
  if (!(mass > 0)) throw InputError("a mass must be above 0");
  for (std::int64_t type = range.first; type <= range.last; ++type)
    model.specimen.setMass(type - 1, mass);
}

void labelmapCommand(Model& model, Arguments& args) {
  const bool clears = args.oneOf("style", {"atom", "clear"}) == "clear";
  std::map<std::size_t, std::string> labels;
  while (!clears && !args.empty()) {
    const std::size_t type = model.type(args.word("a type"));
    labels[type] = args.word("its label");
  }
  args.done();
  for (AtomType& type : model.specimen.types) type.label.resize(clears ? 0 : type.label.size());
  for (const auto& [type, label] : labels) model.specimen.types[type].label = label;
}

}  // namespace

Commands atomCommands() {
  return {{"set", setCommand},
          {"displace_atoms", displaceAtomsCommand},
          {"reset_atoms", resetAtomsCommand},
          {"mass", massCommand},
          {"labelmap", labelmapCommand}};
}

}  // namespace comd::script
