#include "cli/report_content.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/local_time.hpp"
#include "methods/catalog/catalog.hpp"
#include "parallel/mpi_library.hpp"
#include "setup/stage_start.hpp"
#include "support/build.hpp"
#include "support/version.hpp"

namespace comd {
namespace {

template <class T>
Json toJson(const Triple<T>& triple) {
  return {triple.x, triple.y, triple.z};
}

template <class T>
Json toJson(const std::optional<T>& number) {
  return number ? Json(*number) : Json();
}

Json textOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json hexOrNull(const std::optional<std::uint64_t>& checksum) {
  return checksum ? Json(fmt::format("{:016x}", *checksum)) : Json();
}

Json optionsOf(const Options& options, const System& system) {
  const Settings& settings = system.settings;
  const bool thermostat = methodCatalog().at(settings.thermostat).holdsTemperature;
  std::vector<double> masses;
  for (const Element& element : system.potential.elements) masses.push_back(element.mass);
  const std::optional<PressureControl>& control = settings.pressureControl;
  const bool swaps = !settings.swap.empty();
  Json strainRates;
  for (int k = 0; settings.straining && k < componentCount; ++k) {
    if (settings.straining->rate[k] != 0)
      strainRates[componentNames[k]] = settings.straining->rate[k];
  }
  return {
      {"potential", system.potential.name},
      {"potential_file", settings.eam ? Json(system.potentialSource) : Json()},
      {"convention", nameOf(settings.convention)},
      {"elements", settings.elements},
      {"cutoff", system.potential.cutoff},
      {"atoms_from", system.atomSource},
      {"cells", system.initial.crystal ? toJson(options.cells) : Json()},
      {"box", toJson(system.box.edges())},
      {"temperature", toJson(system.initial.temperature)},
      {"displacement", options.displacement},
      {"steps", system.steps},
      {"print_rate", settings.printRate},
      {"time_step_fs", settings.timeStep},
      {"thermostat", settings.thermostat},
      {"damping_fs", thermostat ? Json(settings.damping) : Json()},
      {"target_temperature", thermostat ? Json(settings.targetTemperature) : Json()},
      {"precision", nameOf(settings.precision)},
      {"skin", system.skin},
      {"overlap", settings.overlap},
      {"gpu_aware_mpi", settings.halo == "mpi"},
      {"mpi_self_halo", settings.mpiSelfHalo},
      {"check", settings.fullCheck ? "full" : "sample"},
      {"masses", masses},
      {"seed", settings.seed},
      {"tilt", toJson(system.box.cell().tilt)},
      {"periodic", nameOf(system.box.periodic())},
      {"freeze", system.frozen},
      {"stress", settings.stress},
      {"msd", settings.msd},
      {"final_temperature", settings.ramp ? Json(settings.ramp->temperature) : Json()},
      {"ramp_steps", settings.ramp ? Json(settings.ramp->steps) : Json()},
      {"pressure_gpa", control ? Json(control->pressure) : Json()},
      {"couple", control ? Json(control->couple) : Json()},
      {"pressure_damping_fs", control && !settings.minimize ? Json(control->damping) : Json()},
      {"strain_rate_per_ps", strainRates},
      {"max_move", toJson(settings.maxMove)},
      {"minimize", settings.minimize.has_value()},
      {"minimizer", settings.minimize ? Json(settings.minimizer) : Json()},
      {"force_tolerance", settings.minimize ? Json(settings.minimize->force) : Json()},
      {"stress_tolerance", settings.minimize && control ? Json(settings.minimize->stress) : Json()},
      {"stop_drift", system.initial.removesRigidMotion},
      {"swap", swaps ? Json(settings.swap) : Json()},
      {"swap_every", swaps ? Json(settings.swapEvery) : Json()},
      {"swap_trials", swaps ? Json(settings.swapTrials) : Json()},
      {"swap_temperature", swaps ? toJson(settings.swapTemperature) : Json()}};
}

Json resultsOf(const System& system, const Outcome& outcome,
               const std::vector<Location>& locations) {
  const bool sound = !outcome.verdict.failed();
  const std::optional<Descent>& descent = outcome.descent;
  return {
      {"atoms", static_cast<std::uint64_t>(system.atomCount)},
      {"initial_energy", outcome.first ? Json(outcome.first->total) : Json()},
      {"final_energy", sound ? Json(outcome.last->total) : Json()},
      {"checksum", sound ? hexOrNull(outcome.last->checksum) : Json()},
      {"verdict", outcome.verdict.word()},
      {"reasons", outcome.verdict.reasons()},
      {"atoms_per_us", toJson(outcome.atomsPerMicrosecond())},
      {"ns_per_day", toJson(outcome.nanosecondsPerDay())},
      {"list_builds", outcome.activity.listBuilds},
      {"gpu_half_list_builds", outcome.activity.halfHaloBuilds},
      {"migrations", outcome.activity.migrations},
      {"backend_bytes", outcome.backendBytes},
      {"peak_host_bytes", outcome.hostBytes},
      {"reference", sound && outcome.matchedReference ? Json(true) : Json()},
      {"joules", toJson(outcome.joules)},
      {"failed_rank", outcome.failedRank ? Json(locations.at(*outcome.failedRank).rank) : Json()},
      {"converged",
       descent ? Json(sound && descent->status == Descent::Status::converged) : Json()},
      {"largest_force", descent && sound ? Json(descent->largestForce) : Json()},
      {"force_evaluations", descent ? Json(descent->evaluations) : Json()}};
}

/// RFC 3339 wants a colon in the offset from UTC, which strftime has no way to write.
std::string dateNow() {
  std::string date = localTime("%FT%T%z");
  return date.insert(date.size() - 2, ":");
}

Json buildOf(bool onCards) {
  const Build build = thisBuild();
  return {{"commit", textOrNull(build.commit)},
          {"compiler", build.compiler},
          {"flags", build.flags},
          {"mpi", textOrNull(mpiLibrary())},
          {"cuda_compiler", textOrNull(build.nvcc)},
          {"cuda_runtime", textOrNull(build.cudaRuntime)},
          {"cuda_driver", textOrNull(onCards ? cudaDriverVersion() : "")},
          {"cuda_architectures", textOrNull(build.cudaArchitectures)}};
}

Json whereIs(const Location& location) {
  return {{"rank", location.rank},
          {"host", location.host},
          {"device", textOrNull(location.device())},
          {"uuid", textOrNull(location.uuid)}};
}

/// What the reports of runs and of screens share.
Json outlineOf(const Options& options, const System& system, const Json& hardware,
               const std::vector<Location>& locations) {
  Json placement = Json::array();
  for (const Location& location : locations) {
    placement.push_back(whereIs(location));
    placement.back().update({{"cores", textOrNull(location.cores)},
                             {"threads", location.threads > 0 ? Json(location.threads) : Json()}});
  }
  const bool onCards =
      std::ranges::any_of(locations, [](const Location& s) { return !s.uuid.empty(); });
  return {{"program", {{"name", options.programName}, {"version", version()}, {"date", dateNow()}}},
          {"build", buildOf(onCards)},
          {"options", optionsOf(options, system)},
          {"job", system.job},
          {"hardware", hardware},
          {"placement", placement},
          {"rows", Json::array()}};
}

Json entryOf(const Finding& rank, const Findings& findings) {
  const Trial& trial = rank.trial;
  Json history = Json::array();
  for (const auto& [seconds, rate, card] : trial.history) {
    history.push_back({{"seconds", seconds}, {"atoms_per_us", rate}});
    if (trial.location.uuid.empty()) continue;
    history.back().update({{"celsius", toJson(card.celsius)},
                           {"core_mhz", toJson(card.coreMegahertz)},
                           {"memory_mhz", toJson(card.memoryMegahertz)},
                           {"throttles", card.throttles}});
  }
  Json entry = whereIs(trial.location);
  entry.update(
      {{"checksum", hexOrNull(rank.checksum)},
       {"atoms_per_us", toJson(trial.rate)},
       {"status", wordFor(rank.status)},
       {"remarks", rank.remarks},
       {"repeats", trial.repeats},
       {"wrong_repeats", rank.wrongRepeats},
       {"first_differing_step", toJson(rank.firstDifferingStep)},
       {"peers_atoms_per_us", trial.rate ? Json(findings.kinds.at(rank.kind).median) : Json()},
       {"sinking", rank.sinking},
       {"joules", toJson(trial.joules)},
       {"history", history},
       {"partners", rank.partners},
       {"last_heard", toJson(trial.lastHeard)}});
  return entry;
}

Json entryOf(const BadLink& link) {
  return {{"hosts", link.hosts},
          {"ranks", link.ranks},
          {"status", wordFor(link.status)},
          {"remarks", Json::array({link.remark})},
          {"repeats", link.repeats},
          {"bad_repeats", link.badRepeats},
          {"atoms_per_us", toJson(link.rate)},
          {"peers_atoms_per_us", toJson(link.peersRate)}};
}

}  // namespace

Json contentOf(const Options& options, const Simulation& simulation, const Outcome& outcome,
               const std::vector<Location>& locations) {
  const Placement& placement = simulation.placement();
  const Json hardware{{"host", hostName()},
                      {"backend", placement.backend->name()},
                      {"device", placement.backend->hardware()},
                      {"ranks", outcome.ranks},
                      {"grid", toJson(placement.grid)},
                      {"threads", placement.threads.threads},
                      {"halo", placement.halo.empty() ? Json() : Json(placement.halo)}};
  Json content = outlineOf(options, simulation.system(), hardware, locations);
  for (int k = 0; k < timerCount; ++k) {
    const TimerSummary& timer = outcome.timers[k];
    content["timers"][timerKinds[k].name] = {{"calls", timer.calls}, {"seconds", timer.seconds},
                                             {"min", timer.least},   {"max", timer.most},
                                             {"mean", timer.mean},   {"stdev", timer.deviation}};
  }
  content["results"] = resultsOf(simulation.system(), outcome, locations);
  return content;
}

Json contentOf(const Options& options, const System& system, const Findings& findings) {
  std::vector<Location> locations;
  std::vector<double> rates;
  Json screen = Json::array();
  for (const Finding& rank : findings.ranks) {
    locations.push_back(rank.trial.location);
    if (rank.trial.rate) rates.push_back(*rank.trial.rate);
    screen.push_back(entryOf(rank, findings));
  }
  const Location& first = locations.front();
  const Json hardware{{"host", first.host},    {"backend", first.uuid.empty() ? "openmp" : "cuda"},
                      {"device", first.model}, {"ranks", locations.size()},
                      {"grid", {1, 1, 1}},     {"threads", first.threads}};
  Json content = outlineOf(options, system, hardware, locations);
  content["results"] = {{"atoms", static_cast<std::uint64_t>(system.atomCount)},
                        {"checksum", hexOrNull(findings.standard.checksum)},
                        {"held_against", findings.standard.source},
                        {"verdict", findings.verdict.word()},
                        {"reasons", findings.verdict.reasons()},
                        {"atoms_per_us", rates.empty() ? Json() : Json(medianOf(rates))},
                        {"joules", toJson(findings.joules())}};
  content["finished"] = findings.finished;
  content["team_size"] = findings.teamSize;
  content["screen"] = std::move(screen);
  content["links"] = Json::array();
  for (const BadLink& link : findings.links) content["links"].push_back(entryOf(link));
  return content;
}

}  // namespace comd
