// Every per-atom column, once. The records and views in atoms.hpp, the back ends' arrays, sorting,
// migration, halos, checkpoints and frames are all made from this list. A type is a number or a
// Triple of numbers, which for state have 1, 4 or 8 bytes. An entry may end with the traits of
// ColumnTraits in columns.hpp.
//
//   STATE(type, name)                 goes with its atom wherever that goes, and is saved.
//   OPTIONAL_STATE(type, name, when)  likewise, in the stages for which `when` is true. That may
//                                     read `settings` and `holdsAtoms`. It starts as zero, and its
//                                     arrays are null in other stages.
//   RESULT(type, name)                is worked out anew after each sort.

// clang-format off
// The state checksum covers these five. Their order is that of an atom in a checkpoint.
STATE(std::uint64_t, id, .ghosts = true, .section = "atoms")
STATE(std::uint8_t, species, .ghosts = true, .section = "atoms")
OPTIONAL_STATE(std::uint8_t, held, holdsAtoms, .section = "atoms")  // a bit for each axis
STATE(Vec3, position, .ghosts = true, .section = "atoms")           // Å
STATE(Vec3, velocity, .section = "atoms")                           // Å/fs

// Unwrapped, an atom lies at its position + H·image. Its displacement counts from its origin, in Å.
OPTIONAL_STATE(Vec3, origin, settings.unwraps, .section = "trails")
OPTIONAL_STATE(Int3, image, settings.unwraps, .section = "trails")

// The minimiser's search direction, and the force at the start of that line, in eV/Å.
OPTIONAL_STATE(Triple<float>, direction, settings.minimize, .section = "descent")
OPTIONAL_STATE(Triple<float>, firstForce, settings.minimize, .section = "descent")

// For parts: a bit for each group, and the force with the outside ones at the last row, in eV/Å.
OPTIONAL_STATE(std::uint32_t, groups, !settings.groups.empty(), .ghosts = true)
OPTIONAL_STATE(Vec3, totalForce, settings.needs.pushes, .section = "total_force")
// And what they keep with each atom, such as the place where it started.
OPTIONAL_STATE(Vec3, memory0, settings.needs.memories > 0)
OPTIONAL_STATE(Vec3, memory1, settings.needs.memories > 1)
OPTIONAL_STATE(Vec3, memory2, settings.needs.memories > 2)

RESULT(double, embeddingDerivative, .ghosts = true)  // F'(ρ)
RESULT(Vec3, force)                                  // eV/Å
RESULT(double, density)                              // this and the next two on measured steps only
RESULT(double, energy)
RESULT(double, virial)
RESULT(Triple<std::uint32_t>, listedAt)  // coarse coordinates when the lists were built
RESULT(PairReceipt, pairReceipt)
RESULT(std::uint16_t, forceReceipt)
RESULT(Vec3, normalStress, .forStress = true)
RESULT(Vec3, shearStress, .forStress = true)
RESULT(std::uint16_t, stressReceipt, .forStress = true)
// clang-format on

#undef STATE
#undef OPTIONAL_STATE
#undef RESULT
