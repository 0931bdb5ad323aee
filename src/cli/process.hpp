// The process's signals, standard streams and environment, which the library leaves alone.
#pragma once

namespace comd {

/// Before MPI starts, and before anything opens a file. A write to a closed stream or pipe, or past
/// a limit on file size, becomes an error that can be reported, where it would kill the process or
/// land in another file. The environment gets the defaults that suit MPI and CUDA.
void prepareProcess();

/// From now on, SIGTERM and SIGUSR1 do nothing but make `stopWasSignalled` true.
void catchStopSignals();
bool stopWasSignalled();

}  // namespace comd
