#pragma once

// `file` is a path from the root of the project.
// The assembler copies the file in and ends it with a NUL. The symbol is global, though hidden, as
// link-time optimisation may part it from its user.
#define COMD_EMBED(symbol, file)                                   \
  asm(".pushsection .rodata\n"                                     \
      ".globl " #symbol "\n.hidden " #symbol "\n" #symbol          \
      ":\n"                                                        \
      ".incbin \"" COMD_ROOT "/" file "\"\n.byte 0\n.popsection"); \
  extern "C" const char symbol[]
