#pragma once

#include "settings/config.hpp"

namespace comd {

/// `before`, with what `config` gives put in its place and fitted to the rest. `origin` names the
/// checkpoint or stage that they come from, and is empty for the defaults. Throws InputError.
Settings chosenSettings(const Settings& before, const Config& config,
                        const std::string& origin = {});

}  // namespace comd
