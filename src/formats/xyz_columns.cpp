#include "formats/xyz_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace comd {
namespace {

using Spellings = std::initializer_list<std::string_view>;

bool isAmong(std::string_view name, Spellings names) { return std::ranges::count(names, name) > 0; }

std::vector<XyzColumn> listColumns(const XyzKeys& keys, const TextScanner& scanner) {
  const auto isList = [](const std::string& text) { return std::ranges::count(text, ':') >= 2; };
  std::string list = keys.find("Properties", isList).value_or("species:S:1:pos:R:3");
  std::ranges::replace(list, ':', ' ');
  const Words fields = splitWords(list);
  std::vector<XyzColumn> columns;
  std::size_t first = 0;
  for (std::size_t i = 0; i < fields.size(); i += 3) {
    constexpr std::int64_t widest = 1'000'000;
    const std::int64_t width = i + 2 < fields.size() ? parseInteger(fields[i + 2]).value_or(0) : 0;
    if (width < 1 || width > widest) {
      scanner.fail("{} in Properties must be followed by :kind:width", inQuotes(fields[i]));
    }
    columns.push_back({std::string(fields[i]), first, static_cast<std::size_t>(width)});
    first += width;
  }
  return columns;
}

}  // namespace

XyzColumns::XyzColumns(const XyzKeys& keys, const TextScanner& scanner) {
  const std::vector<XyzColumn> columns = listColumns(keys, scanner);
  const auto passOver = [&](const XyzColumn& column, const XyzColumn& other) {
    warnings.push_back(fmt::format("the column {} is ignored in favour of {}",
                                   inQuotes(column.name), inQuotes(other.name)));
  };
  // As with keys, another case counts only where the exact spelling is absent and the shape fits.
  const auto find = [&](Spellings names, std::size_t expected) {
    std::optional<XyzColumn> found;
    for (const bool exact : {true, false}) {
      for (const XyzColumn& column : columns) {
        if (!isAmong(exact ? column.name : lowerCase(column.name), names)) continue;
        if (column.width == expected) {
          if (found) passOver(*found, column);
          found = column;
        } else if (exact) {
          scanner.fail("{} must have a width of {}", column.name, expected);
        }
      }
      if (found) break;
    }
    return found;
  };

  species = find({"species", "element"}, 1);
  if (!species) atomicNumber = find({"Z", "numbers"}, 1);
  if (!species && !atomicNumber) type = find({"type"}, 1);
  position = find({"pos", "positions"}, 3);
  momentum = find({"momenta"}, 3);
  mass = find({"masses", "mass"}, 1);
  // LAMMPS, which also writes Timestep, has `vel` in Å/ps; GPUMD has it in Å/fs.
  velocity = keys.find("Timestep") ? find({"velo", "vel"}, 3) : find({"velo"}, 3);
  if (!position) scanner.fail("Properties has no pos column");
  if (!species && !atomicNumber && !type)
    scanner.fail("Properties has no species, Z or type column");
  knowsVelocityUnit = velocity.has_value();
  if (!velocity && !momentum) velocity = find({"vel", "velocity", "velocities"}, 3);

  const std::optional<XyzColumn>& motion = momentum ? momentum : velocity;
  for (const XyzColumn& column : columns) {
    const std::string name = lowerCase(column.name);
    width += column.width;
    if (name == "id" && column.width == 1 && (!id || column.name == "id")) id = column;
    if (isAmong(name, {"charge", "charges", "initial_charges", "q"})) charges.push_back(column);
    if (isAmong(name, {"move_mask", "selective_dynamics"})) mayMove.push_back(column);
    if (isAmong(name, {"fix", "fixed", "frozen"})) isHeld.push_back(column);
    if (!isAmong(name, {"momenta", "momentum", "velo", "vel", "velocity", "velocities", "v", "vx",
                        "velocity.x", "velocityx"})) {
      continue;
    }
    if (!motion) {
      warnings.push_back(
          fmt::format("the column {} is ignored: velocities are read from velo:R:3 or momenta:R:3",
                      inQuotes(column.name)));
    } else if (column.first != motion->first) {
      passOver(column, *motion);
    }
  }
  std::ranges::sort(warnings);
  warnings.erase(std::unique(warnings.begin(), warnings.end()), warnings.end());
}

}  // namespace comd
