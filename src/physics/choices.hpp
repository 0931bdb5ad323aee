// The choices that change a run's numbers.
#pragma once

namespace comd {

/// Whose constants, interpolation and table ends an EAM file is read with.
enum class Convention { comd, lammps };

/// Pair terms in double, or in float with the state kept in double.
enum class Precision { full, mixed };

enum class Lattice { fcc, bcc, hcp };

}  // namespace comd
