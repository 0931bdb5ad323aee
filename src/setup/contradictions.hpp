// Flags that make no sense together, as far as that can be told before any file is read.
#pragma once

#include "settings/config.hpp"

namespace comd {

using FlagNames = std::initializer_list<const char*>;

/// The labels of those that were given.
Names givenAmong(const Config& config, FlagNames names);

// These throw InputError.

void refuseCombination(const Config& config, const char* name, FlagNames others,
                       const char* reason);
void refuseUnless(bool present, const char* needed, const Config& config, FlagNames dependants);
/// `before` are the settings of the stage before.
void refuseContradictions(const Config& config, const Settings& before = {});

/// Says so, if flags for EAM were given and a pair potential runs.
std::optional<std::string> noteOnIdleEamFlags(const Config& config);

}  // namespace comd
