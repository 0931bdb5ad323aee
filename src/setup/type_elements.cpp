#include "setup/type_elements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/element_symbols.hpp"
#include "formats/standard_masses.hpp"

namespace comd {
namespace {

constexpr double sameElement = 1e-3;  // relative to a mass; cobalt and nickel differ by 4e-3
constexpr double sameMass = 1e-2;

bool isNear(const MassRange& masses, double mass, double tolerance) {
  return std::max(masses.heaviest - mass, mass - masses.lightest) <= tolerance * mass;
}

class Matcher {
 public:
  Matcher(const StructureTypes& types, const OfferedElements& offered, const Config& config)
      : types_(types), offered_(offered), config_(config) {}

  TypeElements match() && {
    result_.ofType.resize(types_.size());
    isEam() && config_.elements ? followFlag() : followFile();
    for (const Element& element : offered_.elements) compareMasses(element);
    return std::move(result_);
  }

 private:
  /// A list without repeats also picks and orders the elements, so a type keeps a name that it has.
  /// One with repeats can only be a list of the types, and so can one that lacks a dump's names.
  void followFlag() {
    const std::vector<std::string>& listed = *config_.elements;
    const auto isUnlisted = [&](const StructureType& type) {
      return type.hasAtoms && !type.element.empty() &&
             std::ranges::count(listed, type.element) == 0;
    };
    const bool repeats = std::set(listed.begin(), listed.end()).size() < listed.size();
    const bool namesTypes = (repeats && !types_.byName) ||
                            (types_.mayBeRenamed && std::ranges::any_of(types_, isUnlisted));
    for (std::size_t k = 0; k < types_.size(); ++k) {
      const std::string& name = types_[k].element;
      if (!types_[k].hasAtoms) continue;
      if (name.empty() || namesTypes) {
        if (k >= listed.size()) refuseUnnamed(k);
        if (!name.empty() && name != listed[k])
          warn("atom type {} is {} in the file, and {} by --elements", k + 1, name, listed[k]);
        result_.ofType[k] = listed[k];
      } else {
        if (std::ranges::count(listed, name) == 0)
          refuse(k, "the element {} is not among --elements", name);
        result_.ofType[k] = name;
      }
    }
    for (std::size_t k = 0; k < listed.size(); ++k) {
      const bool idle = k < types_.size() && !types_[k].hasAtoms;
      if (!idle || isOffered(listed[k]) || isTaken(listed[k])) result_.inUse.push_back(listed[k]);
    }
  }

  void followFile() {
    for (std::size_t k = 0; k < types_.size(); ++k) {
      const StructureType& type = types_[k];
      if (isOffered(type.element)) result_.ofType[k] = type.element;
      if (!type.hasAtoms || isOffered(type.element)) continue;
      if (!type.element.empty()) {
        refuse(k, "the element {} is not {}{}", type.element, potential(),
               isEam() && types_.mayBeRenamed ? "; --elements can name the types, in order" : "");
      }
      result_.ofType[k] = byMass(k);
    }
    for (std::size_t k = 0; k < types_.size(); ++k) {
      if (types_[k].hasAtoms && result_.ofType[k].empty()) result_.ofType[k] = byOrder(k);
      if (!result_.ofType[k].empty()) result_.inUse.push_back(result_.ofType[k]);
    }
  }

  /// Empty if the mass tells nothing.
  std::string byMass(std::size_t k) {
    const MassRange& masses = types_[k].masses;
    if (masses.empty()) return {};
    const auto fits = [&](double mass) { return isNear(masses, mass, sameElement); };
    std::vector<std::string> fitting;
    for (const Element& element : offered_.elements) {
      const auto typed = typedMasses_.find(element.name);
      if (fits(element.mass) || fits(standardMassOf(element.atomicNumber)) ||
          (typed != typedMasses_.end() && fits(typed->second))) {
        fitting.push_back(element.name);
      }
    }
    if (fitting.size() > 1) {
      warn("the mass of atom type {} fits {}; it runs as {} unless --elements names another", k + 1,
           fmt::join(fitting, " and "), fitting[0]);
    }
    if (!fitting.empty()) return fitting[0];
    const auto standard = std::ranges::find_if(standardMasses, fits);
    if (standard == standardMasses.end()) return {};
    refuse(k, "atom type {} has the mass of {}, {} amu, which is not {}{}", k + 1,
           symbolOf(standard - standardMasses.begin() + 1), masses.lightest, potential(),
           isEam() ? "; --elements can name the types, in order" : "");
  }

  /// Type 1 is the first element of the first file, type 2 that of the second, and so on.
  std::string byOrder(std::size_t k) {
    const bool choice = offered_.elements.size() > 1;
    const std::size_t place = choice ? k : 0;
    if (place >= offered_.files || isTaken(offered_.elements[place].name)) refuseUnnamed(k);
    const std::string& name = offered_.elements[place].name;
    if (choice) {
      warn(
          "neither a name nor a mass tells the element of atom type {}; it runs as {} unless "
          "--elements names another",
          k + 1, name);
    }
    return name;
  }

  /// An element runs with one mass. If that was typed, only differences within the file are news.
  void compareMasses(const Element& element) {
    MassRange masses;
    for (std::size_t k = 0; k < types_.size(); ++k) {
      if (types_[k].hasAtoms && result_.ofType[k] == element.name) masses.merge(types_[k].masses);
    }
    if (masses.empty()) return;
    const auto typed = typedMasses_.find(element.name);
    const bool isTyped = typed != typedMasses_.end();
    if (isNear(masses, isTyped ? masses.lightest : element.mass, sameMass)) return;
    if (masses.lightest == masses.heaviest) {
      warn("{0} has the mass {1} amu, but runs with the potential's {2}; --mass {0}={1} keeps it",
           element.name, masses.lightest, element.mass);
    } else {
      warn("{} has masses from {} to {} amu, but all its atoms run with {}; --mass sets that",
           element.name, masses.lightest, masses.heaviest, isTyped ? typed->second : element.mass);
    }
  }

  bool isEam() const { return config_.eam.value_or(false) || config_.pairTerms; }
  bool isOffered(const std::string& name) const {
    return std::ranges::count(offered_.elements, name, &Element::name) > 0;
  }
  bool isTaken(const std::string& name) const {
    for (std::size_t k = 0; k < types_.size(); ++k) {
      if (types_[k].hasAtoms && result_.ofType[k] == name) return true;
    }
    return false;
  }

  std::string potential() const {
    return isEam()
               ? "in the potential " + offered_.source
               : fmt::format("{} {}: use -e and -p", offered_.source, offered_.elements[0].name);
  }

  template <class... Arguments>
  void warn(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    result_.warnings.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  template <class... Arguments>
  [[noreturn]] void refuse(std::size_t k, fmt::format_string<Arguments...> format,
                           Arguments&&... arguments) const {
    const std::string reason = fmt::format(format, std::forward<Arguments>(arguments)...);
    if (types_[k].line == 0) throw InputError(reason);
    throw LineError(config_.structure, types_[k].line, reason);
  }
  [[noreturn]] void refuseUnnamed(std::size_t k) const {
    refuse(k, "atom type {} has no element: name them all, in order, with {}--elements", k + 1,
           isEam() ? "" : "-e and ");
  }

  const StructureTypes& types_;
  const OfferedElements& offered_;
  const Config& config_;
  ByElement typedMasses_ = config_.masses.value_or(ByElement{});
  TypeElements result_;
};

}  // namespace

TypeElements matchTypes(const StructureTypes& types, const OfferedElements& offered,
                        const Config& config) {
  StructureTypes named = types;
  for (StructureType& type : named) type.element = offered.properName(type.element);
  Config given = config;
  if (given.elements) {
    for (std::string& name : *given.elements) name = offered.properName(name);
  }
  return Matcher(named, offered, given).match();
}

}  // namespace comd
