// A library that the program must be able to start without.
#pragma once

#include <dlfcn.h>

#include <string>

#include "support/errors.hpp"

namespace comd::cuda {

/// Throws InputError. The library stays loaded, since it may have started threads.
template <class Function>
Function* loadFunction(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_NODELETE);
  void* function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function == nullptr) throw InputError(std::string(dlerror()));
  dlclose(handle);
  return reinterpret_cast<Function*>(function);
}

}  // namespace comd::cuda
