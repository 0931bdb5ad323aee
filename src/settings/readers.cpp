#include "settings/readers.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "support/errors.hpp"

namespace comd {
namespace {

void checkElementNames(const Value& value, const Names& names) {
  const auto isName = [](const std::string& name) {
    return std::isalpha(static_cast<unsigned char>(name.front())) != 0 &&
           name.find_first_of(" \t=") == std::string::npos;
  };
  if (!std::ranges::all_of(names, isName)) value.refuse("element names, as in Ni");
  if (std::set(names.begin(), names.end()).size() > mostSpecies)
    value.refuse(fmt::format("at most {} elements", mostSpecies));
}

/// A list such as Ni=0.75,Al=0.25, of numbers above 0.
Composition numbersByElement(const Value& value, std::string_view wanted) {
  Composition numbers;
  Names names;
  for (const Value& item : value.split(',', wanted)) {
    const auto nameAndNumber = item.split('=', wanted);
    if (nameAndNumber.size() != 2) value.refuse(wanted);
    if (std::ranges::count(names, nameAndNumber[0].text()) > 0)
      value.refuse("each element only once");
    names.push_back(nameAndNumber[0].text());
    numbers.emplace_back(names.back(), nameAndNumber[1].positive());
  }
  checkElementNames(value, names);
  return numbers;
}

/// Or `componentCount`, if there is none of that name.
int componentNamed(std::string_view name) {
  return static_cast<int>(std::ranges::find(componentNames, name) - componentNames.begin());
}

}  // namespace

Names readElements(const Value& value) {
  Names names;
  for (const Value& name : value.split(',', "a list such as Ni,Al")) names.push_back(name.text());
  checkElementNames(value, names);
  return names;
}

Names readMeamElements(const Value& value) {
  Names names = readElements(value);
  if (std::set(names.begin(), names.end()).size() < names.size())
    value.refuse("each entry only once");
  return names;
}

ByElement readMasses(const Value& value) {
  constexpr double lightest = 0.1, heaviest = 1e6;  // amu
  ByElement masses;
  for (const auto& [element, mass] : numbersByElement(value, "a list such as Cu=64.928,H=2.014")) {
    if (mass < lightest || mass > heaviest)
      value.refuse(fmt::format("masses from {} to {:g} amu", lightest, heaviest));
    masses[element] = mass;
  }
  return masses;
}

Composition readComposition(const Value& value) {
  Composition composition = numbersByElement(value, "a list such as Ni=0.75,Al=0.25");
  double total = 0;
  for (const auto& part : composition) total += part.second;
  // The allowance keeps three times 0.333333, which is just at the limit, from failing by rounding.
  if (std::abs(total - 1) > 1e-6 + 1e-14) value.refuse("fractions that sum to 1");
  return composition;
}

double readLatticeConstant(const Value& value) {
  constexpr std::string_view wanted = "a length above 0, or -1 for the potential's";
  if (value.number(wanted) == 0) value.refuse(wanted);
  return value.number(wanted);
}

Int3 readCopies(const Value& value) {
  constexpr std::string_view wanted = "three counts, as in 2,2,1";
  const auto counts = value.split(',', wanted);
  if (counts.size() != 3) value.refuse(wanted);
  return {counts[0].count(mostCells), counts[1].count(mostCells), counts[2].count(mostCells)};
}

Axes readAxes(const Value& value) {
  constexpr std::string_view wanted = "axes, as in xyz, xy or y, or none";
  Axes axes;
  if (value.isNone()) return axes;
  for (const char letter : value.text()) {
    if (letter == ',') continue;
    if (letter < 'x' || letter > 'z' || std::exchange(axes[letter - 'x'], true))
      value.refuse(wanted);
  }
  if (axes == Axes{}) value.refuse(wanted);
  return axes;
}

std::string readCouple(const Value& value) {
  constexpr std::string_view wanted = "iso, aniso, tri, or a list of x, y, z, xy, xz and yz";
  std::string couple = value.text();
  if (couple == "iso" || couple == "aniso" || couple == "tri") return couple;
  for (const Value& name : value.split(',', wanted)) {
    if (componentNamed(name.text()) == componentCount) value.refuse(wanted);
  }
  return couple;
}

DumpColumns readDumpColumns(const Value& value) {
  Names names;
  if (value.isNone()) return {};
  for (const Value& name : value.split(',', "a list such as ids,forces"))
    names.push_back(
        name.oneOf({"energies", "forces", "ids", "stresses", "unwrapped", "velocities"}));
  const auto has = [&](const char* name) { return std::ranges::count(names, name) > 0; };
  return {has("ids"),    has("unwrapped"), has("velocities"),
          has("forces"), has("energies"),  has("stresses")};
}

Names readDevices(const Value& value) {
  constexpr std::string_view wanted = "a list of GPUs, by number or by UUID as in nvidia-smi -L";
  Names devices;
  for (const Value& item : value.split(',', wanted)) {
    const std::string& name = devices.emplace_back(item.text());
    const bool isUuid = name.starts_with("GPU-") || name.starts_with("MIG-");
    if (!isUuid && (name.size() > 4 || name.find_first_not_of("0123456789") != name.npos))
      value.refuse(wanted);
  }
  return devices;
}

Int3 along(int axis, Int3 counts, int count) {
  counts[axis] = count;
  return counts;
}

Int3 withRanks(int axis, const Config& config, const Value& value) {
  const Int3 grid = config.grid.value_or(std::nullopt).value_or(Int3{1, 1, 1});
  return along(axis, grid, value.count(INT32_MAX));
}

Freeze withLayer(Freeze freeze, const Value& value) {
  constexpr std::string_view wanted =
      "a layer in quotes, such as 'z<3', 'x>=10' or '2<y<5', or none";
  constexpr std::size_t longest = 200;
  Layer layer{.text = value.textOr("none")};
  std::erase(layer.text, ' ');
  if (layer.text == "none") return {freeze.layers, true};

  // A number and a sign may stand before the axis, and a sign and a number after it.
  const std::size_t axis = layer.text.find_first_of("xyz");
  if (axis == std::string::npos || layer.text.size() == 1 || layer.text.size() > longest)
    value.refuse(wanted);
  layer.axis = layer.text[axis] - 'x';
  std::string signs;
  const auto bound = [&](std::string number, bool isBefore) {
    if (number.empty()) return;
    const std::size_t at = isBefore ? number.find_last_of("<>") : 0;
    if (at == number.npos || (number[at] != '<' && number[at] != '>')) value.refuse(wanted);
    const bool includes = number[at + 1] == '=';
    if (isBefore && at + 1 + includes != number.size()) value.refuse(wanted);
    signs += number[at];
    number.erase(at, 1 + includes);
    if (number.empty() || signs.front() != signs.back()) value.refuse(wanted);
    const double plane = value.part(number).number(wanted);
    const bool upper = (signs.back() == '>') == isBefore;
    (upper ? layer.high : layer.low) =
        includes ? plane : std::nextafter(plane, upper ? -HUGE_VAL : HUGE_VAL);
  };
  bound(layer.text.substr(0, axis), true);
  bound(layer.text.substr(axis + 1), false);
  freeze.layers.push_back(layer);
  return freeze;
}

Triangle withRates(const std::optional<Triangle>& before, const Value& value) {
  constexpr std::string_view wanted = "a list such as z=0.01 or xy=0.001,x=-0.01, or none";
  constexpr double fastest = 100;  // per ps: a tenth in a femtosecond
  Triangle rates = before.value_or(Triangle{});
  if (value.isNone()) return rates;
  for (const Value& item : value.split(',', wanted)) {
    const auto nameAndRate = item.split('=', wanted);
    const int k = componentNamed(nameAndRate[0].text());
    if (nameAndRate.size() != 2 || k == componentCount) value.refuse(wanted);
    rates[k] = nameAndRate[1].between(-fastest, fastest);
  }
  return rates;
}

void setPotentialType(Config& config, const Value& value) {
  const bool setfl = value.oneOf({"funcfl", "setfl"}) == "setfl";
  if (!config.potName) config.potName = setfl ? "Cu01.eam.alloy" : "Cu_u6.eam";
}

void setGpuAwareMpi(Config& config) {
  const std::string halo = config.halo.value_or("auto");
  if (halo != "auto" && halo != "mpi")
    throw InputError("--gpu-aware-mpi cannot be combined with --halo {}", halo);
  config.halo = "mpi";
}

void setCudaMethod(Config& config, const Value& value) {
  value.oneOf({"thread_atom", "warp_atom", "cta_cell", "thread_atom_nl", "warp_atom_nl", "cpu_nl"});
  if (value.text() != "cpu_nl") return;
  if (config.backend == "cuda")
    throw InputError("-m (--method) cpu_nl cannot be combined with --backend cuda");
  config.backend = "openmp";
}

}  // namespace comd
