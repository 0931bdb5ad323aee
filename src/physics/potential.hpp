// The interaction that a run uses, and the list of all evaluators.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "physics/eam.hpp"
#include "physics/eam_data.hpp"
#include "physics/lennard_jones.hpp"
#include "settings/choices.hpp"

namespace comd {

template <template <class> class... ClosedForms>
struct Catalogue {
  using Evaluator = std::variant<ClosedForms<double>..., ClosedForms<float>...,
                                 Eam<ComdInterpolation, false>, Eam<ComdInterpolation, true>,
                                 Eam<LammpsInterpolation, false>, Eam<LammpsInterpolation, true>,
                                 Eam<MixedInterpolation, false>, Eam<MixedInterpolation, true>>;
};

/// To add a pair potential, name it here.
using AllFormulas = Catalogue<LennardJones>;

/// Every kernel is compiled for each of these.
using Evaluator = AllFormulas::Evaluator;

inline std::span<const DeclaredPass> passesOf(const Evaluator& evaluator) {
  return std::visit([](const auto& one) { return std::span<const DeclaredPass>(one.passes); },
                    evaluator);
}

struct SiteEvaluator;

/// Copies a table to where the kernels will read it, and keeps it there.
using TablePlacer = std::function<const void*(std::span<const std::byte>)>;

struct Potential {
  std::string name;
  std::vector<Element> elements;
  double cutoff = 0;  // Å
  std::span<const DeclaredPass> passes;
  bool wide = false;              // its tables go in as far as wide sums allow (see Ranges)
  std::uint64_t fingerprint = 0;  // of the numbers, so that a restart can tell another potential
  std::function<Evaluator(Precision, const TablePlacer&)> makeEvaluator;
  std::size_t tablePoints = 0;  // of its functions of distance
  /// If it has this, that is what runs, and `makeEvaluator` can only give the EAM within it.
  std::function<SiteEvaluator(Precision, const TablePlacer&)> makeSiteEvaluator;
  double screeningReach = 0;  // Å; atoms so far off can screen a bond, even beyond the cutoff

  bool hasSiteEnergies() const { return static_cast<bool>(makeSiteEvaluator); }
  /// Whether a force depends on two shells of neighbours, and rests on an earlier pair receipt.
  bool hasEarlierPass() const { return passes.size() > 1 || hasSiteEnergies(); }
  /// Of the neighbours that count, in Å.
  double range() const { return std::max(cutoff, screeningReach); }
  bool hasTablesOf(const Potential& other) const {
    return fingerprint == other.fingerprint && wide == other.wide;
  }
};

/// Those in closed form, by their keys.
const std::map<std::string, Potential>& pairPotentials();

/// Or ADP, if the data are of that. Pair terms can only be laid over a site energy.
Potential eamPotential(EamData data, Convention convention, bool wide = false,
                       bool asSiteEnergy = false);

template <class T>
const T* placed(std::vector<T> numbers, const TablePlacer& place) {
  numbers.resize(numbers.size() + 4);  // SIMD readers load past the end of a window
  return static_cast<const T*>(place(std::as_bytes(std::span(numbers))));
}

/// Keeps tables in host memory.
class HostTables {
 public:
  TablePlacer placer() {
    return [this](std::span<const std::byte> table) {
      auto& lines = tables_.emplace_back(table.size() / sizeof(CacheLine) + 1);
      return std::memcpy(lines.data(), table.data(), table.size());
    };
  }

 private:
  /// A look-up that lies across two of them costs two misses.
  struct alignas(64) CacheLine {
    std::array<std::byte, 64> bytes;
  };
  std::vector<std::vector<CacheLine>> tables_;
};

/// An evaluator whose tables are in host memory.
class HostEvaluator {
 public:
  HostEvaluator(const Potential& potential, Precision precision)
      : evaluator_(potential.makeEvaluator(precision, tables_.placer())) {}
  HostEvaluator(const HostEvaluator&) = delete;
  HostEvaluator& operator=(const HostEvaluator&) = delete;

  const Evaluator& operator*() const { return evaluator_; }

 private:
  HostTables tables_;
  Evaluator evaluator_;
};

}  // namespace comd
