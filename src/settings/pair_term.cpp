// A term is typed as LAMMPS's pair_coeff has it, after its style:
//
//   lj/cut A B ε σ cutoff [shift]      morse A B D α r₀ cutoff [shift]      zbl A B [Z Z] inner
//   outer
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "settings/readers.hpp"
#include "support/errors.hpp"

namespace comd {

std::string PairTerm::text() const {
  return fmt::format("{} {} {} {} {}{}", nameOf(style), first, second, fmt::join(coefficients, " "),
                     cutoff, isShifted ? " shift" : "");
}

std::string textOf(const PairTermList& terms) {
  std::string text;
  for (const PairTerm& term : terms) text += (text.empty() ? "" : ",") + term.text();
  return text;
}

void PairTerm::requireValid() const {
  constexpr double longestCutoff = 20, largest = 1e6;
  const auto require = [&](bool holds, std::string_view need) {
    if (!holds) throw InputError("the pair term '{}' needs {}", text(), need);
  };
  const std::size_t count = coefficients.size();
  if (style == PairStyle::lennardJones) require(count == 2, "epsilon, sigma and a cutoff");
  if (style == PairStyle::morse) require(count == 3, "D, alpha, r0 and a cutoff");
  if (style == PairStyle::zbl)
    require(count == 1 || count == 3,
            "an inner and an outer distance, perhaps after two nuclear charges");
  require(cutoff > 0 && cutoff <= longestCutoff,
          fmt::format("a cutoff above 0 and up to {} Angstroms", longestCutoff));
  require(std::ranges::all_of(coefficients, [&](double c) { return c >= 0 && c <= largest; }),
          fmt::format("coefficients from 0 to {:g}", largest));
  if (style != PairStyle::zbl) return;
  require(coefficients.back() < cutoff, "an inner distance below its outer one");
  require(count == 1 || std::min(coefficients[0], coefficients[1]) > 0, "nuclear charges above 0");
}

PairTermList withPairTerms(PairTermList terms, const Value& value) {
  constexpr std::string_view wanted =
      "a style, two elements, coefficients and a cutoff, as in 'morse Cu C 0.087 5.14 2.05 2.5'";
  for (const Value& item : value.split(',', wanted)) {
    std::istringstream stream(item.text());
    std::vector<Value> words;
    for (std::string word; stream >> word;) words.push_back(item.part(word));
    const bool isShifted = !words.empty() && words.back().text() == "shift";
    if (isShifted) words.pop_back();
    if (words.size() < 4) item.refuse(wanted);
    PairTerm term{words[0].choice<PairStyle>(), words[1].text(), words[2].text(), {},
                  words.back().number(wanted),  isShifted};
    for (std::size_t k = 3; k + 1 < words.size(); ++k)
      term.coefficients.push_back(words[k].number(wanted));
    term.requireValid();
    terms.push_back(term);
  }
  return terms;
}

PairTermList withZbl(PairTermList terms, const Value& value) {
  constexpr std::string_view wanted =
      "two distances such as 1.0,2.0, the second larger and up to 20";
  const std::vector<Value> distances = value.split(',', wanted);
  if (distances.size() != 2) value.refuse(wanted);
  const double inner = distances[0].number(wanted), outer = distances[1].number(wanted);
  if (inner < 0 || inner >= outer || outer > 20) value.refuse(wanted);
  terms.push_back({.style = PairStyle::zbl, .coefficients = {inner}, .cutoff = outer});
  return terms;
}

}  // namespace comd
