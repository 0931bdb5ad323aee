#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/element_symbols.hpp"
#include "formats/meam_file.hpp"
#include "formats/standard_masses.hpp"
#include "formats/text_scanner.hpp"
#include "parts/part.hpp"
#include "physics/site_potentials.hpp"
#include "setup/sources.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr double mostTablePoints = 3e7;  // kernels count a table's bytes in 31 bits

const char* formatName(EamFormat format) {
  return std::array{"funcfl", "setfl", "eam/fs", "adp"}[static_cast<int>(format)];
}

/// Al' and Al'' are further kinds of Al, which may have other masses or pair terms.
std::string withoutPrimes(const std::string& name) {
  return name.substr(0, name.find_last_not_of('\'') + 1);
}

/// A potential's files and pair terms, with all the elements that they offer.
class Offer {
 public:
  /// With `hasTypes`, a structure names elements too.
  Offer(System& system, Inputs& inputs, const Communicator& ranks, bool hasTypes)
      : settings_(system.settings), terms_(settings_.pairTerms) {
    if (settings_.eam) openFiles(system, inputs, ranks);
    if (!settings_.eam) offered.source = "of the pair terms";
    inFiles_ = offered.elements.size();
    bool isForAny = false;
    for (PairTerm& term : terms_) {
      for (std::string* name : {&term.first, &term.second}) {
        isForAny = isForAny || *name == PairTerm::anyElement;
        if (*name != PairTerm::anyElement) addElement(*name = offered.properName(*name));
      }
    }
    if (settings_.eam) return;
    for (const std::string& name : settings_.elements) {
      if (name != "NULL") addElement(name);
    }
    if (isForAny && hasTypes) {
      offered.files = 0;  // so that no type is named by its place
      for (int number = 1; standardMassOf(number) > 0; ++number)
        addElement(std::string(symbolOf(number)));
    }
    if (offered.elements.empty())
      throw InputError(
          "--zbl and --pair-terms need -e, or elements of their own: name those with --elements");
  }

  OfferedElements offered;

  Potential potentialOf(const Names& names) const {
    std::vector<Element> elements;
    for (const std::string& name : names) elements.push_back(elementNamed(name));
    const bool hasTerms = !settings_.pairTerms.empty();
    Potential potential;
    if (eam_ != nullptr) {
      requireFewPoints(names.size());
      potential = eamPotential(selectElements(*eam_, elements), settings_.convention,
                               settings_.meetsClosePairs(), hasTerms);
    } else {
      potential = meam_ ? meamPotential(*meam_, elements) : emptyPotential(elements);
      potential.wide = settings_.meetsClosePairs();
    }
    for (std::size_t k = 0; k < names.size(); ++k) potential.elements[k].name = names[k];
    return hasTerms ? withPairTerms(potential, terms_) : potential;
  }

  /// LAMMPS would mix such a pair's coefficients, or stop.
  std::optional<std::string> warningOfIdlePair(const Names& names) const {
    const auto isInFiles = [&](const std::string& name) {
      return &elementNamed(name) < offered.elements.data() + inFiles_;
    };
    for (const std::string& a : names) {
      for (const std::string& b : names) {
        if ((isInFiles(a) && isInFiles(b)) ||
            std::ranges::any_of(terms_, [&](const PairTerm& term) { return term.isFor(a, b); }))
          continue;
        return fmt::format(
            "no pair term is given for {} and {}, so such atoms pass through each other; one of "
            "strength 0 says that this is meant",
            a, b);
      }
    }
    return {};
  }

 private:
  void openFiles(System& system, Inputs& inputs, const Communicator& ranks) {
    if (!inputs.potential) {
      const auto read = std::make_shared<PotentialFiles>(
          readSharedPotential(settings_.potDir, settings_.potName, ranks),
          !settings_.meamElements.empty());
      for (PotentialText& file : read->files) {
        if (!inputs.keepsAll && read->data) std::string().swap(file.text);
      }
      inputs.potential = read;
    }
    const auto& [files, data] = *inputs.potential;
    std::vector<std::string> names;
    for (const PotentialText& file : files) {
      names.push_back(file.name);
      system.potentialFiles.insert(system.potentialFiles.end(), file.paths.begin(),
                                   file.paths.end());
      if (!file.warning.empty()) system.warnings.push_back(file.warning);
    }
    name_ = fmt::format("{}", fmt::join(names, " and "));
    system.potentialSource = fmt::format("{}, {}", name_, data ? formatName(data->format) : "meam");
    if (!data || data->format == EamFormat::adp) settings_.convention = Convention::lammps;
    if (data) {
      eam_ = &*data;
      offered = {data->elements, system.potentialSource, files.size()};
      return;
    }
    meam_ = parseMeamFiles(files, settings_.meamElements, system.warnings);
    offered.source = system.potentialSource;
    for (const MeamData::Entry& entry : meam_->entries) offered.elements.push_back(entry.element);
  }

  /// One that only pair terms know.
  void addElement(const std::string& name) {
    if (std::ranges::count(offered.elements, withoutPrimes(name), &Element::name) > 0) return;
    const int number = atomicNumberOf(name);
    const auto typed = settings_.masses.find(name);
    const double mass = standardMassOf(number) > 0        ? standardMassOf(number)
                        : typed != settings_.masses.end() ? typed->second
                                                          : 0;
    if (mass == 0)
      throw InputError("{} is no element's symbol, such as Cu; any other name needs a --mass",
                       inQuotes(name));
    offered.elements.push_back({name, number, mass});
  }

  const Element& elementNamed(const std::string& name) const {
    const auto found = std::ranges::find(offered.elements, withoutPrimes(name), &Element::name);
    if (found != offered.elements.end()) return *found;
    Names known;
    for (const Element& element : offered.elements) known.push_back(element.name);
    throw InputError("the potential has no element {}; it has {}", inQuotes(name),
                     fmt::join(known, ", "));
  }

  void requireFewPoints(std::size_t elements) const {
    const double points = std::pow(elements, 2) * static_cast<double>(eam_->pair[0].size()) *
                          (eam_->dipole.empty() ? 1 : 2);
    if (points > mostTablePoints) {
      throw InputError(
          "{}: the pairs of elements in use have {:.3g} points in all; the limit is {:g}", name_,
          points, mostTablePoints);
    }
  }

  Settings& settings_;
  PairTermList terms_;       // with the elements' own names
  std::string name_;         // of the files
  std::size_t inFiles_ = 0;  // the first of the offered elements
  const EamData* eam_ = nullptr;
  std::optional<MeamData> meam_;
};

void loadOffered(System& system, Inputs& inputs, const Communicator& ranks,
                 const ElementChooser& choose) {
  Settings& settings = system.settings;
  const Offer offer(system, inputs, ranks, static_cast<bool>(choose));
  if (choose) settings.elements = choose(offer.offered);
  for (const auto& part : settings.parts)
    std::ranges::copy(part->role().brings, std::back_inserter(settings.elements));
  for (std::string& name : settings.elements) name = offer.offered.properName(name);
  settings.elements = withoutRepeats(settings.elements);
  if (settings.elements.empty()) settings.elements = {offer.offered.elements[0].name};
  if (settings.elements.size() > mostSpecies) {
    throw InputError("{} elements are in use; the limit is {}", settings.elements.size(),
                     mostSpecies);
  }
  std::optional<Potential>& last = inputs.lastPotential;
  if (!last || last->wide != settings.meetsClosePairs() ||
      !std::ranges::equal(last->elements, settings.elements, {}, &Element::name))
    last = offer.potentialOf(settings.elements);
  system.potential = *last;
  if (const auto warning = offer.warningOfIdlePair(settings.elements))
    system.warnings.push_back(*warning);
}

}  // namespace

std::string OfferedElements::properName(const std::string& word) const {
  const auto found =
      std::ranges::find_if(elements, [&](const Element& one) { return one.isCalled(word); });
  return found == elements.end() ? word : found->name;
}

OfferedElements offeredElements(const Settings& settings, Inputs& inputs,
                                const Communicator& ranks) {
  System system{.settings = settings};
  return Offer(system, inputs, ranks, false).offered;
}

std::vector<std::string> withoutRepeats(const std::vector<std::string>& names) {
  std::vector<std::string> distinct;
  for (const std::string& name : names) {
    if (std::ranges::count(distinct, name) == 0) distinct.push_back(name);
  }
  return distinct;
}

int speciesOf(const Potential& potential, const std::string& element) {
  const auto found = std::ranges::find_if(
      potential.elements, [&](const Element& one) { return one.isCalled(element); });
  return found == potential.elements.end() ? -1
                                           : static_cast<int>(found - potential.elements.begin());
}

void loadPotential(System& system, Inputs& inputs, const Communicator& ranks,
                   const ElementChooser& choose) {
  Settings& settings = system.settings;
  if (settings.eam || !settings.pairTerms.empty()) {
    loadOffered(system, inputs, ranks, choose);
  } else {
    system.potential = pairPotentials().at(settings.pair);
    if (choose) choose({system.potential.elements, system.potential.name});
    settings.elements = {system.potential.elements[0].name};
  }
  // The fingerprint is made by now, and stays that of the file.
  for (const auto& [element, mass] : settings.masses) {
    const int species = speciesOf(system.potential, element);
    if (species < 0) {
      throw InputError("--mass names {}, but the elements in use are {}", element,
                       fmt::join(settings.elements, ", "));
    }
    system.potential.elements[species].mass = mass;
  }
}

}  // namespace comd
