// Words are scanned with getopt_long, as CoMD does, so that every spelling in users' scripts keeps
// its meaning.
#include "cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <getopt.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "settings/flags.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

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

/// An abbreviation belongs to the oldest flags that it fits, so a new flag never takes one away.
int releaseOf(const Flag& flag) {
  constexpr std::array<std::string_view, 2> releases{
      " backend check checkpoint checkpoint-every composition convention damping delta doeam dt"
      " dump dump-every elements gpu-aware-mpi gpu-shared-memory gpuAsync gpuProfile help"
      " hilbert json lat lattice ljInterpolation method mpi-self-halo nSteps nx ny nz pair plan"
      " potDir potName potType precision printRate replicate restart simd skinDistance spline"
      " structure target-temp temp thermo thermostat usePairlist vacuum version xproc yproc"
      " zproc ",
      " couple drain-list dump-columns dump-format duration expect-checksum final-temp"
      " force-tolerance freeze halo halo-timeout mass max-move max-time minimize msd no-yaml"
      " periodic pressure pressure-damping ramp-steps screen screen-timeout seed slow-below"
      " strain-rate stress stress-tolerance strict task-farm velocity-unit "};
  const std::string word = fmt::format(" {} ", flag.name);
  const auto has = [&](std::string_view names) { return names.find(word) != names.npos; };
  return static_cast<int>(std::ranges::find_if(releases, has) - releases.begin());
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
             (releaseOf(other) <= releaseOf(flag) || other.name == start);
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
FlagValues scan(std::vector<std::string> words) {
  const GetoptTables tables;
  const int count = static_cast<int>(words.size());
  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::transform(words.begin(), words.end(), pointers.begin(),
                 [](std::string& word) { return word.data(); });

  FlagValues typed;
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
    if (name == "help" || name == "version") return {{name, {Value("")}}};
    typed[name].emplace_back(optarg != nullptr ? optarg : "");
  }
  if (optind < count) refuseStrayWord(words[optind]);  // after "--"
  return typed;
}

}  // namespace

Options parseOptions(const std::vector<std::string>& arguments) {
  if (arguments.empty()) return {};
  return optionsFrom(std::filesystem::path(arguments.front()).filename().string(), scan(arguments));
}

}  // namespace comd
