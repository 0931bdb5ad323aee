#pragma once

#include <vector>

namespace comd {

/// Frees a vector's memory, which `clear()` and `= {}` both keep.
template <class T>
void discard(std::vector<T>& items) {
  std::vector<T>().swap(items);
}

}  // namespace comd
