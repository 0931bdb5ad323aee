// The commands read_restart, write_restart and restart. Their files are checkpoints, whose header
// has what only a script knows under the key "script": see docs/checkpoints.md.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "formats/part_json.hpp"
#include "formats/text_scanner.hpp"
#include "parts/groups.hpp"
#include "script/commands/commands.hpp"
#include "script/output/sheet.hpp"
#include "setup/added_parts.hpp"

namespace comd::script {
namespace {

using Json = nlohmann::ordered_json;

Json jsonOf(const Vec3& v) { return {v.x, v.y, v.z}; }
Vec3 vectorIn(const Json& json) { return {json.at(0), json.at(1), json.at(2)}; }

Json factsOf(Model& model) {
  const Specimen& specimen = model.specimen;
  const Cell& cell = specimen.cell();
  Json facts{{"units", model.units.name},
             {"atom_style", specimen.atomStyle},
             {"boundary", cell.faces},
             {"low", jsonOf(cell.low)},
             {"high", jsonOf(cell.high)},
             {"tilt", jsonOf(cell.tilt)},
             {"triclinic", cell.isTriclinic},
             {"margin", jsonOf(cell.margin)},
             {"least_low", jsonOf(cell.least.low)},
             {"least_high", jsonOf(cell.least.high)},
             {"groups", specimen.groups},
             {"fixes", Json::object()},
             {"anchors", Json::object()}};
  for (std::size_t type = 0; type < specimen.types.size(); ++type) {
    facts["types"].push_back({{"mass", specimen.types[type].mass},
                              {"label", specimen.types[type].label},
                              {"species", specimen.kinds().species[type]},
                              {"group_bit", specimen.kinds().twinBit[type]}});
  }
  const Interaction& pair = specimen.pair;
  // As in LAMMPS, no style that reads a file is kept.
  if (pair.style == "lj/cut" || pair.style == "morse") {
    facts["pair"] = {{"style", pair.style},
                     {"cutoff", pair.members.at(pair.style).at(0)},
                     {"shift", pair.shifts},
                     {"mix", pair.mixing},
                     {"coefficients", pairCoefficientsOf(model)}};
  }
  for (const auto& fix : model.fixes) {
    const Parts parts = model.partsOf(*fix);
    if (parts.size() == 1 && !fix->startsAnew)
      facts["fixes"][fix->id] = writtenPart(*parts[0], true);
    if (fix->quantity.anchor) facts["anchors"]["f_" + fix->id] = *fix->quantity.anchor;
  }
  for (const auto& [id, compute] : model.computes) {
    if (compute.anchor) facts["anchors"]["c_" + id] = *compute.anchor;
  }
  return facts;
}

Kinds takeTypes(Specimen& specimen, const Json& types) {
  Kinds kinds;
  for (const Json& type : types) {
    specimen.types.push_back({type.at("mass"), type.at("label")});
    kinds.species.push_back(type.at("species"));
    kinds.twinBit.push_back(type.at("group_bit"));
  }
  return kinds;
}

void takeWords(Model& model, const std::string& command, Names words) {
  Arguments args(std::move(words), false);
  modelCommands().at(command)(model, args);
}

Kinds takeFacts(Model& model, const Json& facts) {
  Specimen& specimen = model.specimen;
  takeWords(model, "units", {facts.at("units").get<std::string>()});
  takeWords(model, "atom_style", {facts.at("atom_style").get<std::string>()});
  takeWords(model, "boundary", facts.at("boundary").get<Names>());
  const Cell cell{vectorIn(facts.at("low")),
                  vectorIn(facts.at("high")),
                  vectorIn(facts.at("tilt")),
                  facts.at("triclinic"),
                  specimen.faces,
                  vectorIn(facts.at("margin")),
                  {vectorIn(facts.at("least_low")), vectorIn(facts.at("least_high"))}};
  Cell(cell).settle();
  specimen.setCell(cell);
  specimen.groups = facts.at("groups").get<Names>();
  Kinds kinds = takeTypes(specimen, facts.at("types"));
  if (facts.contains("pair")) {
    const Json& pair = facts.at("pair");
    takeWords(model, "pair_style",
              {pair.at("style").get<std::string>(),
               fmt::format("{}", pair.at("cutoff").get<double>() / model.units.length)});
    takeWords(model, "pair_modify",
              {"shift", pair.at("shift").get<bool>() ? "yes" : "no", "mix",
               pair.at("mix").get<std::string>()});
    for (const Json& words : pair.at("coefficients"))
      setPairCoefficients(model, words.get<Names>());
  }
  for (const auto& fix : facts.at("fixes").items())
    model.restartedParts[fix.key()] = readPart(fix.value(), true);
  for (const auto& anchor : facts.at("anchors").items())
    model.restartedAnchors[anchor.key()] =
        specimen.adoptAnchor(std::clamp(anchor.value().get<int>(), 0, mostMemories - 1));
  return kinds;
}

/// Of a checkpoint that no script has written. Each element is a type, and each open face shrinks.
Kinds takeHeader(Model& model, const CheckpointHeader& header) {
  Specimen& specimen = model.specimen;
  if (header.holdsAtoms)
    model.log.warn(
        "the atoms that were held are free now: hold them with a group and fix setforce");
  takeWords(model, "units", {"metal"});
  const Space space{header.box, header.corner};
  const auto [corner, edges] = space.followed(header.outline.value_or(space.outline()));
  Cell cell{corner, corner + edges.diagonal, edges.tilt, edges.tilt != Vec3{}};
  for (int axis = 0; axis < 3; ++axis)
    cell.faces.at(axis) = header.box.periodic()[axis] ? "pp" : "ss";
  cell.settle();
  specimen.setCell(cell);
  specimen.groups = header.settings.groups;
  Json types;
  for (const std::string& element : header.settings.elements) {
    const auto mass = header.settings.masses.find(element);
    types.push_back({{"mass", mass != header.settings.masses.end() ? mass->second : 0},
                     {"label", ""},
                     {"species", types.size()},
                     {"group_bit", 0}});
  }
  return takeTypes(specimen, types);
}

/// With a `*`, it is the file of the latest step.
std::string restartPath(const Model& model, std::string path) {
  if (const std::size_t at = path.find('%'); at != path.npos) path.replace(at, 1, "base");
  const std::string name = std::filesystem::path(path).filename();
  const std::size_t star = name.find('*');
  if (star == name.npos) return path;
  std::string latest = path;
  std::int64_t latestStep = -1;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(
           std::filesystem::absolute(path).parent_path(), ignored)) {
    const std::string other = entry.path().filename();
    if (other.size() < name.size() || !other.starts_with(name.substr(0, star)) ||
        !other.ends_with(name.substr(star + 1)))
      continue;
    const std::int64_t step =
        parseInteger(other.substr(star, other.size() - name.size() + 1)).value_or(-1);
    if (step > latestStep) std::tie(latest, latestStep) = std::pair(entry.path().string(), step);
  }
  model.ranks.broadcast(latest);
  return latest;
}

void refuseLammpsRestart(const std::string& path) {
  constexpr std::string_view magic = "LammpS RestartT";
  std::string start(magic.size(), ' ');
  std::ifstream(path).read(start.data(), std::ssize(start));
  if (start == magic)
    throw InputError(
        "{0} is a restart file of LAMMPS, which only LAMMPS can read: convert it with 'lmp "
        "-restart2data {0} FILE', and use read_data",
        path);
}

void readRestartCommand(Model& model, Arguments& args) {
  const std::string pattern = args.word("the file");
  args.take("noremap");
  args.done();
  Specimen& specimen = model.specimen;
  if (specimen.hasBox()) throw InputError("there is a box already");
  const std::string path = restartPath(model, pattern);
  SavedState state;
  model.ranks.collectively([&] {
    refuseLammpsRestart(path);
    state.header = readCheckpointHeader(path);
  });
  state.atoms = readCheckpointAtoms(path, state.header, model.ranks);
  Kinds kinds;
  try {
    kinds = state.header.script.empty() ? takeHeader(model, state.header)
                                        : takeFacts(model, Json::parse(state.header.script));
  } catch (const Json::exception& error) {
    throw InputError("{} is damaged: {}", path, error.what());
  }
  const auto hasType = [&](const AtomState& atom) {
    return std::ranges::count(kinds.species, atom.species) > 0;
  };
  if (specimen.groups.size() > mostGroups ||
      !model.ranks.min(std::ranges::all_of(state.atoms, hasType)))
    throw InputError("{} is damaged: its types or groups do not fit its atoms", path);
  for (AtomState& atom : state.atoms) atom.held = 0;
  specimen.clock = {state.header.step, state.header.settings.timeStep, state.header.timeOrigin};
  specimen.restore(std::move(state), kinds, {});
  describeBox(model, "Reading restart file ...\n  ");
  model.log.say("  {} atoms", specimen.count());
}

void passOverFileCounts(Arguments& args) {
  while (args.more()) {
    args.passOver("fileper");
    args.passOver("nfile");
  }
}

void writeRestartCommand(Model& model, Arguments& args) {
  const std::string path = args.word("the file");
  passOverFileCounts(args);
  args.done();
  model.settleKinds();
  model.specimen.wrapAtoms();
  writeRestart(model, path);
}

void restartCommand(Model& model, Arguments& args) {
  PeriodicRestart restart{Recurrence(args)};
  while (!args.empty() && restart.files.size() < 2 && args.peek() != "fileper" &&
         args.peek() != "nfile")
    restart.files.push_back(args.word(""));
  passOverFileCounts(args);
  args.done();
  if (restart.when.every == 0 && restart.when.variable.empty()) return void(model.restarts = {});
  if (restart.files.empty()) throw InputError("the file is missing");
  if (restart.files.size() == 1 && restart.files[0].find('*') == std::string::npos)
    restart.files[0] += ".*";
  model.restarts.at(restart.files.size() - 1) = restart;
}

}  // namespace

void writeRestart(Model& model, const std::string& pattern) {
  const std::string path = numberedPath(pattern, model.clock.step, 0, "base");
  requireWritableCheckpoint(path, model.ranks);
  SavedState state = model.specimen.saved({});
  state.header.script = factsOf(model).dump(-1, ' ', false, Json::error_handler_t::replace);
  writing([&] { writeCheckpoint(path, state, model.ranks); });
}

Commands restartCommands() {
  return {{"read_restart", readRestartCommand},
          {"write_restart", writeRestartCommand},
          {"restart", restartCommand}};
}

}  // namespace comd::script
