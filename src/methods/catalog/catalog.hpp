// The methods by their keys, for code that does not run them.
#pragma once

#include <map>
#include <string>

#include "checks/plain_step.hpp"

namespace comd {

struct MethodInfo {
  const char* name;
  bool holdsTemperature;
  Replay replay;
  std::int64_t (*motionEvery)(const Settings&);
};

const std::map<std::string, MethodInfo>& methodCatalog();

}  // namespace comd
