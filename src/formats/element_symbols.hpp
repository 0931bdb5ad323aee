// Chemical symbols and atomic numbers.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace comd {

inline constexpr std::array<std::string_view, 118> elementSymbols = {
    "H",  "He", "Li", "Be", "B",  "C",  "N",  "O",  "F",  "Ne", "Na", "Mg", "Al", "Si", "P",
    "S",  "Cl", "Ar", "K",  "Ca", "Sc", "Ti", "V",  "Cr", "Mn", "Fe", "Co", "Ni", "Cu", "Zn",
    "Ga", "Ge", "As", "Se", "Br", "Kr", "Rb", "Sr", "Y",  "Zr", "Nb", "Mo", "Tc", "Ru", "Rh",
    "Pd", "Ag", "Cd", "In", "Sn", "Sb", "Te", "I",  "Xe", "Cs", "Ba", "La", "Ce", "Pr", "Nd",
    "Pm", "Sm", "Eu", "Gd", "Tb", "Dy", "Ho", "Er", "Tm", "Yb", "Lu", "Hf", "Ta", "W",  "Re",
    "Os", "Ir", "Pt", "Au", "Hg", "Tl", "Pb", "Bi", "Po", "At", "Rn", "Fr", "Ra", "Ac", "Th",
    "Pa", "U",  "Np", "Pu", "Am", "Cm", "Bk", "Cf", "Es", "Fm", "Md", "No", "Lr", "Rf", "Db",
    "Sg", "Bh", "Hs", "Mt", "Ds", "Rg", "Cn", "Nh", "Fl", "Mc", "Lv", "Ts", "Og"};

/// Empty if no element has that number.
constexpr std::string_view symbolOf(std::int64_t atomicNumber) {
  const bool known = atomicNumber >= 1 && atomicNumber <= std::ssize(elementSymbols);
  return known ? elementSymbols[atomicNumber - 1] : "";
}

/// 0 if no element has that symbol.
constexpr int atomicNumberOf(std::string_view symbol) {
  const auto found = std::ranges::find(elementSymbols, symbol);
  return found == elementSymbols.end() ? 0 : static_cast<int>(found - elementSymbols.begin()) + 1;
}

}  // namespace comd
