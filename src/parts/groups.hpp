// A group is a bit of each atom. Their names are a list by that bit, in which a free one is empty.
#pragma once

#include <algorithm>
#include <cstdint>

#include "settings/settings.hpp"
#include "support/errors.hpp"

namespace comd {

inline constexpr int mostGroups = 32;

/// 0 if there is no such group.
inline std::uint32_t groupBit(const Names& groups, const std::string& name) {
  const auto group = std::ranges::find(groups, name);
  return name.empty() || group == groups.end() ? 0 : 1U << (group - groups.begin());
}

/// Unless it is there.
inline void addGroup(Names& groups, const std::string& name) {
  if (groupBit(groups, name) != 0) return;
  const auto free = std::ranges::find(groups, "");
  if (free == groups.end() && groups.size() == mostGroups)
    throw InputError("a simulation takes {} groups at most", mostGroups);
  (free == groups.end() ? groups.emplace_back() : *free) = name;
}

inline void dropGroup(Names& groups, const std::string& name) {
  std::ranges::replace(groups, name, std::string());
  while (!groups.empty() && groups.back().empty()) groups.pop_back();
}

}  // namespace comd
