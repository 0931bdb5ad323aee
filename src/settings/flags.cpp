#include "settings/flags.hpp"

#include <algorithm>
#include <span>

#include "settings/readers.hpp"
#include "support/errors.hpp"

namespace comd {

std::string Flag::label() const {
  return letter != 0 ? fmt::format("-{} (--{})", letter, name) : fmt::format("--{}", name);
}

const std::vector<Flag>& allFlags() {
  static const std::vector<Flag> all = [] {
    std::vector<Flag> flags;
    std::string_view heading;
#define HEADING(text) heading = text;
#define ALIAS(scope, action, ...)                                                            \
  flags.push_back(                                                                           \
      {heading, Scope::scope,                                                                \
       []([[maybe_unused]] Config& config, [[maybe_unused]] const Value& value) { action; }, \
       __VA_ARGS__});
#define REQUEST(Type, name, usual, scope, read, ...) ALIAS(scope, config.name = (read), __VA_ARGS__)
#define SETTING(Type, name, usual, scope, key, read, ...) \
  ALIAS(scope, config.name.emplace(read), __VA_ARGS__)
#include "settings/expand.inc"
    return flags;
  }();
  return all;
}

const Flag& flagNamed(std::string_view name) {
  const auto flag = std::ranges::find(allFlags(), name, &Flag::name);
  if (flag == allFlags().end()) throw InputError("there is no flag --{}", name);
  return *flag;
}

Config readFlags(const FlagValues& given) {
  Config config;
  if (given.empty()) return config;
  for (const Flag& flag : allFlags()) {
    const auto found = given.find(flag.name);
    if (found == given.end() || found->second.empty()) continue;
    const std::span values(found->second);
    for (const Value& value : flag.has(Flag::repeats) ? values : values.last(1)) {
      flag.apply(config, value.of(flag.label()));
      config.given[flag.name].push_back(flag.valueName.empty() ? "" : value.textOr("none"));
    }
  }
  return config;
}

}  // namespace comd
