#include "formats/checkpoint_header.hpp"

#include <nlohmann/json.hpp>

#include "formats/stage_header.hpp"
#include "methods/catalog/catalog.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

using Json = nlohmann::ordered_json;

Json sectionsFor(std::uint64_t atomCount) {
  return Json::array({Json{{"name", "atoms"}, {"bytes", atomCount * savedAtomBytes}}});
}

Vec3 edgesIn(const Json& json) {
  const Json& box = json.at("box");
  return {box.at(0), box.at(1), box.at(2)};
}

/// Adds the keys of version 2, with the values that version 1 took for granted.
void upgradeFromVersion1(Json& json) {
  const bool mixed = json.at("precision") == nameOf(Precision::mixed);
  const double steps = json.at("step").get<std::int64_t>() * json.at("time_step_fs").get<double>();
  const bool fromZero = json.at("time_fs") == steps;
  json.emplace("pair", "lj");
  json.update(
      {{"needs", Json::array()},
       {"sections", sectionsFor(json.at("atoms"))},
       {"masses", Json::object()},
       {"method", json.at("damping_fs") > 0 ? "langevin" : "none"},
       {"seed", 0},
       {"state_key", 0},
       {"grid_step", Box(edgesIn(json), mixed ? Precision::mixed : Precision::fp64).gridStep()},
       {"origin_step", fromZero ? Json(0) : json.at("step")},
       {"origin_time_fs", fromZero ? Json(0) : json.at("time_fs")},
       {"first_atom_number", 0},
       {"ids_per_copy", 0}});
}

class HeaderReader {
 public:
  HeaderReader(const Json& json, const std::string& path) : json_(json), path_(path) {}

  CheckpointHeader read() const {
    CheckpointHeader header{
        .settings = settings(),
        .potentialFingerprint = json_.at("potential_fingerprint"),
        .box = Box({edgesIn(json_), {}}, json_.at("grid_step").get<double>(), allAxes),
        .step = json_.at("step"),
        .timeOrigin = {json_.at("origin_step"), json_.at("origin_time_fs")},
        .atomCount = json_.at("atoms"),
        .checksum = json_.at("checksum"),
        .atomNames = {json_.at("first_atom_number"), json_.at("ids_per_copy")}};
    for (const Json& feature : json_.at("needs")) {  // the keys that a reader must not skip
      if (feature != "stage" && feature != "poisson_ratio") refuse("a feature", feature);
      if (feature == "stage") decodeStage(json_.at("stage"), header);
    }
    std::uint64_t atomBytes = 0, trailBytes = header.atomCount * sizeof(Trail);
    for (const Json& section : json_.at("sections")) {
      if (section.at("name") == "atoms") {
        header.atomsOffset = header.bodyBytes;
        atomBytes = section.at("bytes");
      } else if (section.at("name") == "trails") {
        header.settings.trails = true;
        header.trailChecksum = section.at("checksum");
        header.trailsOffset = header.bodyBytes;
        trailBytes = section.at("bytes");
      }
      header.bodyBytes += section.at("bytes").get<std::uint64_t>();
    }
    if (atomBytes / savedAtomBytes != header.atomCount ||
        trailBytes / sizeof(Trail) != header.atomCount)
      throw InputError("the checkpoint {} is damaged: its length does not match its atom count",
                       path_);
    return header;
  }

 private:
  Settings settings() const {
    if (!pairPotentials().contains(json_.at("pair"))) refuse("a pair potential", json_.at("pair"));
    if (!methodCatalog().contains(json_.at("method"))) refuse("a method", json_.at("method"));
    return {.eam = json_.at("eam"),
            .pair = json_.at("pair"),
            .potDir = json_.at("potential_folder"),
            .potName = json_.at("potential_file"),
            .elements = json_.at("elements").get<std::vector<std::string>>(),
            .masses = json_.at("masses").get<std::map<std::string, double>>(),
            .convention = choice<Convention>("convention"),
            .precision = choice<Precision>("precision"),
            .method = {.key = json_.at("method"),
                       .timeStep = json_.at("time_step_fs"),
                       .damping = json_.at("damping_fs"),
                       .temperature = json_.at("target_temperature"),
                       .seed = json_.at("seed"),
                       .stateKey = json_.at("state_key")}};
  }

  template <class Choice>
  Choice choice(const std::string& key) const {
    const auto chosen = choiceNamed<Choice>(json_.at(key).get<std::string>());
    if (!chosen) refuse("a " + key, json_.at(key));
    return *chosen;
  }

  [[noreturn]] void refuse(const std::string& what, const Json& name) const {
    throw InputError("{} names {} that this program lacks: {}", path_, what, name.dump());
  }

  const Json& json_;
  const std::string& path_;
};

}  // namespace

std::string encodeHeader(const CheckpointHeader& header) {
  const Settings& settings = header.settings;
  const MethodSettings& method = settings.method;
  const Vec3& edges = header.box.edges();
  Json json{{"needs", Json::array()},
            {"sections", sectionsFor(header.atomCount)},
            {"eam", settings.eam},
            {"pair", settings.pair},
            {"potential_folder", settings.potDir},
            {"potential_file", settings.potName},
            {"potential_fingerprint", header.potentialFingerprint},
            {"elements", settings.elements},
            {"masses", settings.masses},
            {"convention", nameOf(settings.convention)},
            {"precision", nameOf(settings.precision)},
            {"method", method.key},
            {"time_step_fs", method.timeStep},
            {"damping_fs", method.damping},
            {"target_temperature", method.temperature},
            {"seed", method.seed},
            {"state_key", method.stateKey},
            {"box", {edges.x, edges.y, edges.z}},
            {"grid_step", header.box.gridStep()},
            {"step", header.step},
            {"time_fs", header.timeOrigin.timeAt(header.step, method.timeStep)},
            {"origin_step", header.timeOrigin.step},
            {"origin_time_fs", header.timeOrigin.time},
            {"atoms", header.atomCount},
            {"first_atom_number", header.atomNames.first},
            {"ids_per_copy", header.atomNames.perCopy},
            {"checksum", header.checksum}};
  if (settings.trails) {
    json["sections"].push_back({{"name", "trails"},
                                {"bytes", header.atomCount * sizeof(Trail)},
                                {"checksum", header.trailChecksum}});
  }
  if (const Json stage = encodeStage(header); stage != encodeStage({}))
    json.update({{"needs", Json::array({"stage"})}, {"stage", stage}});
  if (method.pressureControl && method.pressureControl->poissonRatio != 0)
    json["needs"].push_back("poisson_ratio");
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

CheckpointHeader decodeHeader(const std::string& text, std::uint32_t version,
                              const std::string& path) {
  try {
    Json json = Json::parse(text);
    if (version == 1) upgradeFromVersion1(json);
    return HeaderReader(json, path).read();
  } catch (const Json::exception&) {
    throw InputError("the checkpoint {} is damaged: its header lacks a field", path);
  }
}

}  // namespace comd
