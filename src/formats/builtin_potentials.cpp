#include "formats/builtin_potentials.hpp"

#include "support/embed.hpp"

COMD_EMBED(comdFuncflCopper, "pots/Cu_u6.eam");
COMD_EMBED(comdSetflCopper, "pots/Cu01.eam.alloy");

namespace comd {

std::string_view builtinPotential(std::string_view file) {
  if (file == "Cu_u6.eam") return comdFuncflCopper;
  if (file == "Cu01.eam.alloy") return comdSetflCopper;
  return {};
}

}  // namespace comd
