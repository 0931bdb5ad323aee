// The process's signals and standard streams, which the library leaves alone.
#pragma once

namespace comd {

/// Before anything opens a file: makes a write to a closed stream or pipe an error that can be
/// reported, where it would kill the process or land in another file.
void guardStandardStreams();

/// From now on, SIGTERM and SIGUSR1 do nothing but make `stopWasSignalled` true.
void catchStopSignals();
bool stopWasSignalled();

}  // namespace comd
