#include "io/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>

#include <cerrno>
#include <ctime>
#include <nlohmann/json.hpp>

#include "version.hpp"

namespace comd {
namespace {

using Json = nlohmann::ordered_json;

void warnUnwritten(const std::string& path) {
  fmt::print(stderr, "Warning: cannot write {}: {}\n", path, std::strerror(errno));
}

template <class T>
Json toJson(const Triple<T>& triple) {
  return {triple.x, triple.y, triple.z};
}

Json toJson(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

Json optionsOf(const Options& options, const System& system) {
  const Settings& settings = system.settings;
  const bool thermostat = settings.thermostat.damping > 0;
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
          {"time_step_fs", settings.timeStep},
          {"thermostat", thermostat ? "langevin" : "none"},
          {"damping_fs", thermostat ? Json(settings.thermostat.damping) : Json()},
          {"target_temperature", thermostat ? Json(settings.thermostat.temperature) : Json()},
          {"precision", nameOf(settings.precision)},
          {"skin", system.skin},
          {"overlap", options.overlap},
          {"gpu_aware_mpi", options.gpuAwareMpi},
          {"mpi_self_halo", options.mpiSelfHalo},
          {"check", options.fullCheck ? "full" : "sample"}};
}

/// The columns of the CSV file.
Json thermoOf(const Row& row) {
  return {{"step", row.step},
          {"time_fs", row.time},
          {"total_energy", row.total},
          {"potential_energy", row.potential},
          {"kinetic_energy", row.kinetic},
          {"temperature", row.temperature},
          {"pressure_gpa", row.pressure}};
}

Json resultsOf(const System& system, const Outcome& outcome) {
  const bool sound = !outcome.verdict.failed();
  return {{"atoms", static_cast<std::uint64_t>(system.atomCount)},
          {"initial_energy", outcome.rows.empty() ? Json() : Json(outcome.rows.front().total)},
          {"final_energy", sound ? Json(outcome.rows.back().total) : Json()},
          {"checksum", sound ? Json(fmt::format("{:016x}", outcome.rows.back().checksum)) : Json()},
          {"verdict", outcome.verdict.word()},
          {"reasons", outcome.verdict.reasons()},
          {"atoms_per_us", toJson(outcome.atomsPerMicrosecond())},
          {"ns_per_day", toJson(outcome.nanosecondsPerDay())},
          {"list_builds", outcome.activity.listBuilds},
          {"migrations", outcome.activity.migrations},
          {"backend_bytes", outcome.backendBytes},
          {"peak_host_bytes", outcome.hostBytes}};
}

Json reportOf(const Options& options, const System& system, const Placement& placement,
              const Outcome& outcome) {
  Json rows = Json::array();
  for (const Row& row : outcome.rows) {
    rows.push_back(thermoOf(row));
    rows.back()["atoms"] = row.atoms;
    rows.back()["checksum"] = fmt::format("{:016x}", row.checksum);
  }
  Json timers;
  for (int k = 0; k < timerCount; ++k) {
    const TimerSummary& timer = outcome.timers[k];
    timers[timerKinds[k].name] = {{"calls", timer.calls}, {"seconds", timer.seconds},
                                  {"min", timer.least},   {"max", timer.most},
                                  {"mean", timer.mean},   {"stdev", timer.deviation}};
  }
  return {{"program",
           {{"name", options.programName}, {"version", version()}, {"date", localTime("%FT%T%z")}}},
          {"options", optionsOf(options, system)},
          {"hardware",
           {{"host", hostName()},
            {"backend", placement.backend->name()},
            {"device", placement.backend->device()},
            {"ranks", outcome.ranks},
            {"grid", toJson(placement.grid)},
            {"threads", placement.threads.threads}}},
          {"rows", rows},
          {"timers", timers},
          {"results", resultsOf(system, outcome)}};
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
    std::string text = value.dump();  // YAML 1.1 takes 1e-05 for text, and 1.0e-05 for a number
    if (value.is_number_float() && text.find('.') == std::string::npos)
      text.insert(text.find('e'), ".0");
    yaml << text;
  }
}

/// Returns false, with errno set, on failure. Mode "wx" will not replace a file.
bool writeFile(const std::string& path, const char* mode, const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return false;
  const bool written = std::fputs(text.c_str(), file) >= 0;
  return std::fclose(file) == 0 && written;
}

}  // namespace

void writeReports(const Options& options, const System& system, const Placement& placement,
                  const Outcome& outcome) {
  // File names need not be UTF-8, which both formats must be.
  const std::string json = reportOf(options, system, placement, outcome)
                               .dump(2, ' ', false, Json::error_handler_t::replace) +
                           "\n";
  if (!options.json.empty() && !writeFile(options.json, "w", json)) warnUnwritten(options.json);

  YAML::Emitter yaml;
  emit(yaml, Json::parse(json));
  const std::string stem = options.programName + localTime(".%Y:%m:%d-%T");
  for (int attempt = 1;; ++attempt) {
    const std::string path = stem + (attempt > 1 ? fmt::format("-{}", attempt) : "") + ".yaml";
    if (writeFile(path, "wx", std::string(yaml.c_str()) + "\n")) return;
    if (errno != EEXIST) return warnUnwritten(path);
  }
}

ThermoFile::ThermoFile(std::string path, bool extend) : path_(std::move(path)), extend_(extend) {}

void ThermoFile::write(const Row& row) {
  if (path_.empty()) return;
  std::vector<std::string> names, values;
  const Json columns = thermoOf(row);
  for (const auto& column : columns.items()) {
    names.push_back(column.key());
    values.push_back(column.value().dump());
  }
  if (!file_.is_open()) {
    file_.open(path_, extend_ ? std::ios::app | std::ios::ate : std::ios::out);
    if (extend_ && file_.tellp() > 0) return;
    file_ << fmt::format("{}\n", fmt::join(names, ","));
  }
  if (!(file_ << fmt::format("{}\n", fmt::join(values, ",")) << std::flush))
    warnUnwritten(std::exchange(path_, ""));
}

std::string localTime(const char* format) {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, localtime_r(&now, &parts))};
}

}  // namespace comd
