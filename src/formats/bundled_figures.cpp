#include "formats/bundled_figures.hpp"

#include <sstream>
#include <string>

#include "support/embed.hpp"

COMD_EMBED(comdBundledFigures, "scripts/comd_tools/reference.csv");

namespace comd {

std::optional<BundledFigures> bundledFigures(int cells) {
  const std::string_view table = comdBundledFigures;
  const std::string start = "\n" + std::to_string(cells) + ",";
  const std::size_t place = table.find(start);
  if (place == table.npos) return {};
  std::istringstream row{std::string(table.substr(place + start.size()))};
  BundledFigures figures{};
  char comma = 0;
  if (!(row >> figures.energy >> comma >> std::hex >> figures.checksum)) return {};
  return figures;
}

}  // namespace comd
