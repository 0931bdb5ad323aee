#include "cli/report.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>

#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/local_time.hpp"
#include "methods/catalog/catalog.hpp"
#include "support/version.hpp"

namespace comd {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json toJson(const Triple<T>& triple) {
  return {triple.x, triple.y, triple.z};
}

Json toJson(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

Json optionsOf(const Options& options, const System& system) {
  const Settings& settings = system.settings;
  const MethodSettings& method = settings.method;
  const bool thermostat = methodCatalog().at(method.key).holdsTemperature;
  std::vector<double> masses;
  for (const Element& element : system.potential.elements) masses.push_back(element.mass);
  return {{"potential", system.potential.name},
          {"potential_file", settings.eam ? Json(system.potentialSource) : Json()},
          {"convention", nameOf(settings.convention)},
          {"elements", settings.elements},
          {"cutoff", system.potential.cutoff},
          {"atoms_from", system.atomSource},
          {"cells", system.initial.crystal ? toJson(options.cells) : Json()},
          {"box", toJson(system.box.edges())},
          {"temperature", toJson(system.initial.temperature)},
          {"displacement", options.displacement},
          {"steps", options.steps},
          {"print_rate", options.printRate},
          {"time_step_fs", method.timeStep},
          {"thermostat", method.key},
          {"damping_fs", thermostat ? Json(method.damping) : Json()},
          {"target_temperature", thermostat ? Json(method.temperature) : Json()},
          {"precision", nameOf(settings.precision)},
          {"skin", system.skin},
          {"overlap", options.overlap},
          {"gpu_aware_mpi", options.halo == "mpi"},
          {"mpi_self_halo", options.mpiSelfHalo},
          {"check", options.fullCheck ? "full" : "sample"},
          {"masses", masses},
          {"seed", method.seed}};
}

Json resultsOf(const System& system, const Outcome& outcome) {
  const bool sound = !outcome.verdict.failed();
  return {{"atoms", static_cast<std::uint64_t>(system.atomCount)},
          {"initial_energy", outcome.first ? Json(outcome.first->total) : Json()},
          {"final_energy", sound ? Json(outcome.last->total) : Json()},
          {"checksum", sound ? Json(fmt::format("{:016x}", outcome.last->checksum)) : Json()},
          {"verdict", outcome.verdict.word()},
          {"reasons", outcome.verdict.reasons()},
          {"atoms_per_us", toJson(outcome.atomsPerMicrosecond())},
          {"ns_per_day", toJson(outcome.nanosecondsPerDay())},
          {"list_builds", outcome.activity.listBuilds},
          {"migrations", outcome.activity.migrations},
          {"backend_bytes", outcome.backendBytes},
          {"peak_host_bytes", outcome.hostBytes},
          {"reference", sound && outcome.matchedReference ? Json(true) : Json()}};
}

/// RFC 3339 wants a colon in the offset from UTC, which strftime has no way to write.
std::string dateNow() {
  std::string date = localTime("%FT%T%z");
  return date.insert(date.size() - 2, ":");
}

Json reportOf(const Options& options, const System& system, const Placement& placement,
              const Outcome& outcome) {
  Json timers;
  for (int k = 0; k < timerCount; ++k) {
    const TimerSummary& timer = outcome.timers[k];
    timers[timerKinds[k].name] = {{"calls", timer.calls}, {"seconds", timer.seconds},
                                  {"min", timer.least},   {"max", timer.most},
                                  {"mean", timer.mean},   {"stdev", timer.deviation}};
  }
  return {{"program", {{"name", options.programName}, {"version", version()}, {"date", dateNow()}}},
          {"options", optionsOf(options, system)},
          {"hardware",
           {{"host", hostName()},
            {"backend", placement.backend->name()},
            {"device", placement.backend->hardware()},
            {"ranks", outcome.ranks},
            {"grid", toJson(placement.grid)},
            {"threads", placement.threads.threads},
            {"halo", placement.halo.empty() ? Json() : Json(placement.halo)}}},
          {"rows", Json::array()},
          {"timers", timers},
          {"results", resultsOf(system, outcome)}};
}

/// YAML 1.1 takes 1e-05 for text, and 1.0e-05 for a number.
std::string withPoint(std::string number) {
  const std::size_t exponent = number.find('e');
  if (exponent != number.npos && number.find('.') == number.npos) number.insert(exponent, ".0");
  return number;
}

void emit(YAML::Emitter& yaml, const Json& value) {  // NOLINT(misc-no-recursion): four levels deep
  if (value.is_object()) {
    yaml << YAML::BeginMap;
    for (const auto& item : value.items())
      emit(yaml << YAML::Key << item.key() << YAML::Value, item.value());
    yaml << YAML::EndMap;
  } else if (value.is_array()) {
    if (value.empty() || value[0].is_number()) yaml << YAML::Flow;
    yaml << YAML::BeginSeq;
    for (const Json& item : value) emit(yaml, item);
    yaml << YAML::EndSeq;
  } else if (value.is_string()) {
    yaml << YAML::DoubleQuoted << value.get<std::string>();  // a checksum of digits stays text
  } else if (value.is_null()) {
    yaml << YAML::Null;
  } else {
    yaml << (value.is_number() ? withPoint(value.dump()) : value.dump());
  }
}

/// How a format writes the list of rows.
struct RowLayout {
  std::string_view empty;  // the list as it stands in a report without rows
  std::string_view open, betweenRows, close;
  std::string_view betweenColumns;
  std::string (*column)(std::string_view name, const std::string& number);
};

constexpr RowLayout jsonRows{"\n  \"rows\": []",
                             "\n  \"rows\": [\n    {\n      ",
                             "\n    },\n    {\n      ",
                             "\n    }\n  ]",
                             ",\n      ",
                             [](std::string_view name, const std::string& value) {
                               return fmt::format("\"{}\": {}", name, value);
                             }};
constexpr RowLayout yamlRows{"\nrows: []",
                             "\nrows:\n  - ",
                             "\n  - ",
                             "",
                             "\n    ",
                             [](std::string_view name, const std::string& value) {
                               const bool isText = value[0] == '"';
                               return fmt::format("{}: {}", name,
                                                  isText ? value : withPoint(value));
                             }};

/// Puts the rows into `report` as it writes, and closes the file.
std::string writeWithRows(std::FILE* file, const std::string& path, std::string_view report,
                          const RowLog& rows, const RowLayout& layout) {
  int error = file == nullptr ? errno : 0;
  const auto put = [&](std::string_view text) {
    if (error == 0 && std::fwrite(text.data(), 1, text.size(), file) != text.size()) error = errno;
  };
  if (!rows.empty()) {
    const std::size_t place = report.find(layout.empty);
    put(report.substr(0, place));
    report.remove_prefix(place + layout.empty.size());
    std::string_view lead = layout.open;
    rows.forEach([&](const Row& row) {
      put(std::exchange(lead, layout.betweenRows));
      for (const auto& [name, value] : row.columns()) {
        put(layout.column(name, value));
        put(layout.betweenColumns);
      }
      put(layout.column("atoms", std::to_string(row.atoms)));
      put(layout.betweenColumns);
      put(layout.column("checksum", fmt::format("\"{:016x}\"", row.checksum)));
    });
    put(layout.close);
  }
  put(report);
  put("\n");
  if (file != nullptr && std::fclose(file) != 0 && error == 0) error = errno;
  return error == 0 ? "" : fmt::format("cannot write {}: {}", path, std::strerror(error));
}

}  // namespace

Report::Report(const Options& options, const Simulation& simulation, const Outcome& outcome,
               const RowLog& rows)
    // File names need not be UTF-8, which both formats must be.
    : json_(reportOf(options, simulation.system(), simulation.placement(), outcome)
                .dump(2, ' ', false, Json::error_handler_t::replace)),
      rows_(rows) {}

std::string Report::writeJson(const std::string& path) const {
  return writeWithRows(std::fopen(path.c_str(), "w"), path, json_, rows_, jsonRows);
}

std::string Report::writeYaml(const std::string& programName) const {
  YAML::Emitter yaml;
  emit(yaml, Json::parse(json_));
  const std::string stem = programName + localTime(".%Y:%m:%d-%T");
  for (int attempt = 1;; ++attempt) {
    const std::string path = stem + (attempt > 1 ? fmt::format("-{}", attempt) : "") + ".yaml";
    std::FILE* file = std::fopen(path.c_str(), "wx");
    if (file != nullptr || errno != EEXIST)
      return writeWithRows(file, path, yaml.c_str(), rows_, yamlRows);
  }
}

}  // namespace comd
