#pragma once

#include "formats/output_paths.hpp"
#include "setup/system.hpp"

namespace comd {

/// With those of the stage `before` that go on.
std::vector<FileUse> outputsOf(const Config& config, const Settings& before = {});

/// Throws InputError if an output, or a side file of one, would replace an input or another output.
void refuseOverwriting(const Config& config, const System& system);

/// Before any file is touched: a path that cannot be written is better found now than after the
/// run. All ranks call this together, and all throw InputError.
void requireWritableOutputs(const Config& config, const Communicator& ranks);

}  // namespace comd
