#pragma once

#include "formats/settings.hpp"
#include "setup/config.hpp"

namespace comd {

/// `settings`, which are the defaults or a checkpoint's, with those that `config` gives put in
/// their place. Throws InputError.
Settings chosenSettings(Settings settings, const Config& config);

}  // namespace comd
