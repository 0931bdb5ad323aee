// A pair potential with coefficients of its own, for one pair of elements.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace comd {

enum class PairStyle { lennardJones, morse, zbl };

constexpr std::array<std::string_view, 3> namesOf(PairStyle /*kind*/) {
  return {"lj/cut", "morse", "zbl"};
}

struct PairTerm {
  static constexpr const char* anyElement = "*";

  PairStyle style = PairStyle::lennardJones;
  std::string first = anyElement, second = anyElement;
  /// For lj/cut, ε in eV and σ in Å. For morse, D in eV, α in 1/Å and r₀ in Å. For zbl, the two
  /// nuclear charges unless they are the elements' own, and then the distance in Å from which it
  /// fades.
  std::vector<double> coefficients;
  double cutoff = 0;       // Å
  bool isShifted = false;  // so that its energy is 0 at the cutoff, as zbl's always is

  bool operator==(const PairTerm&) const = default;

  bool isFor(const std::string& a, const std::string& b) const {
    const auto names = [](const std::string& given, const std::string& element) {
      return given == anyElement || given == element;
    };
    return (names(first, a) && names(second, b)) || (names(first, b) && names(second, a));
  }
  /// As --pair-terms takes it.
  std::string text() const;
  /// Throws InputError unless its numbers make sense.
  void requireValid() const;
};

using PairTermList = std::vector<PairTerm>;

/// With commas between them.
std::string textOf(const PairTermList& terms);

}  // namespace comd
