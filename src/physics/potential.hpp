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

  bool hasEarlierPass() const { return passes.size() > 1; }
  bool hasTablesOf(const Potential& other) const {
    return fingerprint == other.fingerprint && wide == other.wide;
  }
};

/// Those in closed form, by their keys.
const std::map<std::string, Potential>& pairPotentials();

Potential eamPotential(EamData data, Convention convention, bool wide = false);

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
