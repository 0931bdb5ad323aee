#include "flags/box_flags.hpp"

#include <algorithm>
#include <regex>

namespace comd {
namespace {

/// Or `componentCount`, if there is none of that name.
int componentNamed(std::string_view name) {
  return static_cast<int>(std::ranges::find(componentNames, name) - componentNames.begin());
}

}  // namespace

void setPeriodic(Options& options, const FlagValue& value) {
  constexpr std::string_view wanted = "axes, as in xyz, xy or y, or none";
  Axes& periodic = options.periodic.emplace();
  if (value.text() == "none") return;
  for (const char letter : value.text()) {
    if (letter == ',') continue;
    if (letter < 'x' || letter > 'z' || std::exchange(periodic[letter - 'x'], true))
      value.refuse(wanted);
  }
  if (periodic == Axes{}) value.refuse(wanted);
}

void setCouple(Options& options, const FlagValue& value) {
  constexpr std::string_view wanted = "iso, aniso, tri, or a list of x, y, z, xy, xz and yz";
  options.couple = value.text();
  if (value.text() == "iso" || value.text() == "aniso" || value.text() == "tri") return;
  for (const FlagValue& name : value.split(',', wanted)) {
    if (componentNamed(name.text()) == componentCount) value.refuse(wanted);
  }
}

void addStrainRates(Options& options, const FlagValue& value) {
  constexpr std::string_view wanted = "a list such as z=0.01 or xy=0.001,x=-0.01, or none";
  constexpr double fastest = 100;  // per ps: a tenth in a femtosecond
  Triangle rates = options.strainRate.value_or(Triangle{});
  if (value.text() != "none") {
    for (const FlagValue& item : value.split(',', wanted)) {
      const auto nameAndRate = item.split('=', wanted);
      const int k = componentNamed(nameAndRate[0].text());
      if (nameAndRate.size() != 2 || k == componentCount) value.refuse(wanted);
      rates[k] = nameAndRate[1].between(-fastest, fastest);
    }
  }
  options.strainRate = rates;
}

void addFrozenLayer(Options& options, const FlagValue& value) {
  constexpr std::string_view wanted =
      "a layer in quotes, such as 'z<3', 'x>=10' or '2<y<5', or none";
  constexpr std::size_t longest = 200;
  Layer layer{.text = value.text()};
  std::erase(layer.text, ' ');
  if (layer.text == "none") {
    options.release = true;
    return;
  }
  static const std::regex form("(?:([^<>]+)([<>]=?))?([xyz])(?:([<>]=?)([^<>]+))?");
  std::smatch parts;
  if (layer.text.size() > longest || !std::regex_match(layer.text, parts, form) ||
      (!parts[2].matched && !parts[4].matched) ||
      (parts[2].matched && parts[4].matched && parts.str(2)[0] != parts.str(4)[0]))
    value.refuse(wanted);
  layer.axis = componentNamed(parts.str(3));
  const auto bound = [&](const std::string& sign, const std::string& number, char ofUpper) {
    if (sign.empty()) return;
    const bool upper = sign[0] == ofUpper;
    const double plane = value.part(number).number(wanted);
    (upper ? layer.high : layer.low) =
        sign.size() == 2 ? plane : std::nextafter(plane, upper ? -HUGE_VAL : HUGE_VAL);
  };
  bound(parts[2], parts[1], '>');
  bound(parts[4], parts[5], '<');
  options.freeze.push_back(layer);
}

}  // namespace comd
