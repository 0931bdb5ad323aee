// From words to Options: scan with getopt_long, as CoMD does, so that every spelling in users'
// scripts keeps its meaning; apply the table of flags; then judge the flags together.
#include "cli/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <getopt.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <limits>
#include <map>
#include <span>

#include "cli/flags.hpp"
#include "formats/settings.hpp"
#include "methods/catalog/catalog.hpp"
#include "physics/potential.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

namespace fs = std::filesystem;

using Names = std::initializer_list<const char*>;
using TypedValues = std::map<std::string, std::vector<std::string>>;  // by long name

/// What getopt_long returns for a flag: its letter, or else a number beyond all letters.
int codeOf(const Flag& flag) {
  return flag.letter != 0 ? flag.letter : 256 + static_cast<int>(&flag - allFlags().data());
}

const Flag* flagWithCode(int code) {
  for (const Flag& flag : allFlags()) {
    if (codeOf(flag) == code) return &flag;
  }
  return nullptr;
}

std::string labelOf(std::string_view name) {
  for (const Flag& flag : allFlags()) {
    if (flag.name == name) return flag.label();
  }
  throw std::logic_error(fmt::format("there is no flag --{}", name));
}

/// The table of flags in the two forms that getopt_long takes.
struct GetoptTables {
  std::string letters = "-:";  // report stray words in place, and tell a missing value apart
  std::vector<option> longForms;
  std::deque<std::string> names;  // that those point to

  GetoptTables() {
    for (const Flag& flag : allFlags()) {
      const bool takesValue = !flag.valueName.empty();
      if (flag.letter != 0) letters += fmt::format("{}{}", flag.letter, takesValue ? ":" : "");
      for (std::string name = flag.name; !name.empty(); name.pop_back()) {
        if (name != flag.name && !abbreviates(name, flag)) continue;
        longForms.push_back({names.emplace_back(name).c_str(),
                             takesValue ? required_argument : no_argument, nullptr, codeOf(flag)});
      }
    }
    longForms.push_back({});
  }

  static bool abbreviates(std::string_view start, const Flag& flag) {
    return std::ranges::none_of(allFlags(), [&](const Flag& other) {
      return &other != &flag && std::string_view(other.name).starts_with(start) &&
             (other.since <= flag.since || other.name == start);
    });
  }
};

[[noreturn]] void refuseStrayWord(std::string_view word) {
  throw InputError("'{}' is neither a flag nor a flag's value; --help lists the flags", word);
}

/// `code` is getopt_long's optopt: 0 for a long name that fits no flag, or several.
[[noreturn]] void refuseFlag(int code, std::string_view word) {
  if (const Flag* flag = flagWithCode(code)) throw InputError("{} takes no value", flag->label());
  if (code != 0) {
    const bool isClusterOfLetters = word.size() > 2 && code > ' ' && code <= '~';
    const std::string letter = isClusterOfLetters ? fmt::format("-{:c} in ", code) : "";
    throw InputError("unknown flag {}'{}'; --help lists the flags", letter, word);
  }
  const std::string_view start = word.substr(0, word.find('='));
  std::vector<std::string> candidates;
  for (const Flag& flag : allFlags()) {
    std::string longForm = fmt::format("--{}", flag.name);
    if (start != "--" && longForm.starts_with(start)) candidates.push_back(std::move(longForm));
  }
  if (candidates.empty()) throw InputError("unknown flag '{}'; --help lists the flags", word);
  throw InputError("'{}' could mean {}", start, fmt::join(candidates, " or "));
}

/// The values of each flag that was typed. --help and --version cancel all others.
TypedValues scan(std::vector<std::string> words) {
  const GetoptTables tables;
  const int count = static_cast<int>(words.size());
  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::transform(words.begin(), words.end(), pointers.begin(),
                 [](std::string& word) { return word.data(); });

  TypedValues typed;
  optind = 0;  // makes getopt_long forget any earlier command line
  while (true) {
    const int place = std::max(optind, 1);
    const int code = getopt_long(count, pointers.data(), tables.letters.c_str(),
                                 tables.longForms.data(), nullptr);
    if (code == -1) break;
    if (code == 1) refuseStrayWord(words[place]);
    if (code == ':') throw InputError("{} needs a value", flagWithCode(optopt)->label());
    if (code == '?') refuseFlag(optopt, words[place]);
    const std::string name = flagWithCode(code)->name;
    if (name == "help" || name == "version") return {{name, {""}}};
    typed[name].emplace_back(optarg != nullptr ? optarg : "");
  }
  if (optind < count) refuseStrayWord(words[optind]);  // after "--"
  return typed;
}

std::string defaultBackend(const std::string& programName) {
  if (programName.starts_with("CoMD-cuda")) return "cuda";
  for (const char* name : {"CoMD-serial", "CoMD-mpi", "CoMD-openmp"}) {
    if (programName.starts_with(name)) return "openmp";
  }
  return "auto";
}

/// The labels of those of `names` that were typed.
std::vector<std::string> typedAmong(const Options& options, Names names) {
  std::vector<std::string> labels;
  for (const char* name : names) {
    if (options.given.contains(name)) labels.push_back(labelOf(name));
  }
  return labels;
}

void refuseCombination(const Options& options, const char* name, Names others, const char* reason) {
  const auto clashes = typedAmong(options, others);
  if (options.given.contains(name) && !clashes.empty()) {
    throw InputError("{} cannot be combined with {}: {}", labelOf(name), fmt::join(clashes, ", "),
                     reason);
  }
}

void refuseUnless(bool present, const char* needed, const Options& options, Names dependants) {
  const auto typed = typedAmong(options, dependants);
  if (!present && !typed.empty()) throw InputError("{} needs {}", typed.front(), needed);
}

void refuseContradictions(const Options& options) {
  refuseCombination(options, "restart",
                    {"nx", "ny", "nz", "lat", "delta", "lattice", "composition", "vacuum",
                     "structure", "replicate", "velocity-unit"},
                    "the checkpoint holds the initial state");
  refuseCombination(options, "pair", {"doeam"}, "each chooses the potential");
  refuseCombination(options, "structure", {"nx", "ny", "nz", "lat", "lattice", "composition"},
                    "the file gives the box and the atoms");
  refuseCombination(options, "screen",
                    {"xproc", "yproc", "zproc", "thermo", "dump", "checkpoint", "plan"},
                    "every rank runs the whole job by itself");
  refuseCombination(options, "screen", {"max-time"}, "--duration sets its length");
  refuseUnless(options.screen, "--screen", options,
               {"duration", "slow-below", "screen-timeout", "drain-list"});
  refuseUnless(!options.structure.empty(), "--structure", options, {"replicate", "velocity-unit"});
  refuseUnless(!options.dump.empty(), "--dump", options, {"dump-every"});
  refuseUnless(!options.checkpoint.empty(), "--checkpoint", options, {"checkpoint-every"});
  const bool holdsTemperature =
      options.method && methodCatalog().at(*options.method).holdsTemperature;
  const bool thermostatInherited =
      !options.restart.empty() && !options.given.contains("thermostat");
  refuseUnless(holdsTemperature || thermostatInherited || options.pressure || options.minimize,
               "--thermostat langevin or csvr", options, {"damping", "target-temp"});

  constexpr int mostRanks = std::numeric_limits<int>::max();
  if (options.grid && product<double>(*options.grid) > mostRanks) {
    throw InputError("-i {} -j {} -k {} asks for more than MPI's limit of {} ranks",
                     options.grid->x, options.grid->y, options.grid->z, mostRanks);
  }
}

void addNotes(Options& options, const TypedValues& typed) {
  const auto eamOnly =
      typedAmong(options, {"potDir", "potName", "potType", "elements", "convention"});
  // On a restart it is the checkpoint that says which potential runs.
  if (!options.eam && options.restart.empty() && !eamOnly.empty()) {
    options.notes.push_back(
        fmt::format("Warning: {} is running; add -e for EAM and for {} to take effect.",
                    pairPotentials().at(options.pair.value_or(Settings{}.pair)).name,
                    fmt::join(eamOnly, ", ")));
  }
  auto idle = typedAmong(options, {"hilbert", "usePairlist", "ljInterpolation", "spline"});
  if (typed.contains("method") && typed.at("method").back() != "cpu_nl") {
    idle.insert(idle.begin(), labelOf("method"));
  }
  if (!idle.empty()) {
    options.notes.push_back(
        fmt::format("Note: flags that pick CoMD-CUDA's kernels have no effect here: {}.",
                    fmt::join(idle, ", ")));
  }
}

}  // namespace

Options parseOptions(const std::vector<std::string>& arguments) {
  Options options;
  if (!arguments.empty()) options.programName = fs::path(arguments.front()).filename().string();
  options.backend = defaultBackend(options.programName);

  const TypedValues typed = arguments.empty() ? TypedValues{} : scan(arguments);
  for (const Flag& flag : allFlags()) {
    if (!typed.contains(flag.name)) continue;
    options.given.insert(flag.name);
    const std::span values(typed.at(flag.name));
    for (const std::string& value : flag.repeats ? values : values.last(1))
      flag.apply(options, FlagValue(flag.label(), value));
  }
  refuseContradictions(options);
  addNotes(options, typed);
  return options;
}

}  // namespace comd
