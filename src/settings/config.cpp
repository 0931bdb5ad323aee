#include "settings/config.hpp"

#include <algorithm>

#include "settings/flags.hpp"

namespace comd {
namespace {

/// Calls `visit(member, scope, the name of its flag)` for each member of Config that `config`
/// gives.
template <class Visitor>
void forEachGiven(const Config& config, const Visitor& visit) {
  static const Config nothing;
#define REQUEST(Type, name, usual, scope, read, letter, flag, ...) \
  if (config.name != nothing.name) visit(&Config::name, Scope::scope, flag);
#define SETTING(Type, name, usual, scope, key, read, letter, flag, ...) \
  if (config.name) visit(&Config::name, Scope::scope, flag);
#include "settings/expand.inc"
}

template <class T>
void readAgain(const char* name, const T& value) {
  const Flag& flag = flagNamed(name);
  Config scratch;
  if constexpr (requires { value.has_value(); }) {
    if (value) readAgain(name, *value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (!value.empty()) flag.apply(scratch, Value(value).of(flag.label()));
  } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
    using Number = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
    flag.apply(scratch, Value(static_cast<Number>(value)).of(flag.label()));
  }
}

}  // namespace

void Config::requireValid() const {
  forEachGiven(*this, [&](auto member, Scope scope, const char* flag) {
    if (scope != Scope::program) readAgain(flag, this->*member);
  });
  for (int axis = 0; axis < 3; ++axis) readAgain(std::array{"nx", "ny", "nz"}[axis], cells[axis]);
}

Config Config::only(Scopes scopes) const {
  const auto isWanted = [&](Scope scope) { return std::ranges::count(scopes, scope) > 0; };
  Config part;
  forEachGiven(*this, [&](auto member, Scope scope, const char* /*flag*/) {
    if (isWanted(scope)) part.*member = this->*member;
  });
  for (const auto& entry : given) {
    if (isWanted(flagNamed(entry.first).scope)) part.given.insert(entry);
  }
  return part;
}

Config Config::then(const Config& later) const {
  Config both = *this;
  forEachGiven(later, [&](auto member, Scope /*scope*/, const char* /*flag*/) {
    both.*member = later.*member;
  });
  for (const auto& [flag, values] : later.given) both.given[flag] = values;
  return both;
}

bool Config::covers(const Config& later) const {
  bool same = true;
  forEachGiven(later, [&](auto member, Scope /*scope*/, const char* /*flag*/) {
    same = same && this->*member == later.*member;
  });
  return same;
}

Names Config::labelsIn(Scope scope) const {
  Names labels;
  forEachGiven(*this, [&](auto /*member*/, Scope its, const char* flag) {
    if (its == scope) labels.push_back(flagNamed(flag).label());
  });
  return labels;
}

Settings withGiven(Settings settings, const Config& config) {
#define SETTING(Type, name, ...) \
  if (config.name) settings.name = *config.name;
#include "settings/expand.inc"
  return settings;
}

void copySettings(Scope scope, const Settings& from, Settings& to) {
#define SETTING(Type, name, usual, its, ...) \
  if (scope == Scope::its) to.name = from.name;
#include "settings/expand.inc"
}

bool agreeOn(Scope scope, const Settings& one, const Settings& other) {
  bool same = true;
#define SETTING(Type, name, usual, its, ...) \
  same = same && (scope != Scope::its || one.name == other.name);
#include "settings/expand.inc"
  return same;
}

}  // namespace comd
