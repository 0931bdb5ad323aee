#pragma once

#include <string>

namespace comd {

struct Element {
  std::string name;
  int atomicNumber = 0;
  double mass = 0;             // amu
  double latticeConstant = 0;  // Å, as the file has it: may be 0
  std::string lattice;         // the file's word in lower case: may be empty or nonsense
  std::string entry;           // of a MEAM library, such as AlS, which is another name for it

  bool isCalled(const std::string& word) const {
    return word == name || (!entry.empty() && word == entry);
  }
};

}  // namespace comd
