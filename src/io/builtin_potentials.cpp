#include "io/builtin_potentials.hpp"

// The assembler copies the file in and ends it with a NUL. The symbol is global, though hidden, as
// link-time optimisation may part it from its user.
#define COMD_EMBED(symbol, file)                                       \
  asm(".pushsection .rodata\n"                                         \
      ".globl " #symbol "\n.hidden " #symbol "\n" #symbol              \
      ":\n"                                                            \
      ".incbin \"" COMD_POTS_DIR "/" file "\"\n.byte 0\n.popsection"); \
  extern "C" const char symbol[]

COMD_EMBED(comdFuncflCopper, "Cu_u6.eam");
COMD_EMBED(comdSetflCopper, "Cu01.eam.alloy");

namespace comd {

std::string_view builtinPotential(std::string_view file) {
  if (file == "Cu_u6.eam") return comdFuncflCopper;
  if (file == "Cu01.eam.alloy") return comdSetflCopper;
  return {};
}

}  // namespace comd
