// Every setting, once. The structs Config and Settings, the flags, --help, Python's keywords, the
// checkpoint's header, the job's identity and what a stage inherits are all made from this list.
// Lengths are in Å, times in fs and temperatures in K. docs/options.md explains each entry.
//
//   SETTING(type, name, default, scope, key in a checkpoint or "", how `value` is read, flag)
//       is a member of Settings, and holds until it is given another value.
//   REQUEST(type, name, default, scope, how `value` is read, flag)
//       is acted on by the one stage that it is given to, and is a member of Config alone.
//   ALIAS(scope, what it does to `config`, flag)
//       is another way to give one of those.
//
// config.hpp explains the scopes, and value.hpp and readers.hpp have the ways to read a value. A
// flag is its letter or 0, its name, the name of its value or "", and its line of --help. Flags
// take effect in the order of this list.

// clang-format off
HEADING("Potential")
SETTING(bool, eam, false, potential, "eam", true,
        'e', "doeam", "", "use EAM, ADP or MEAM; without it, a pair potential")
SETTING(std::string, pair, "lj", potential, "pair", value.text(),
        0, "pair", "NAME", "that pair potential [lj: Lennard-Jones]")
SETTING(std::string, potDir, "pots", potential, "potential_folder", value.path(),
        'd', "potDir", "DIR", "folder of potential files [pots]")
SETTING(std::string, potName, "Cu_u6.eam", potential, "potential_file", value.path(),
        'p', "potName", "FILE", "EAM or ADP file, or MEAM's two [Cu_u6.eam]")
ALIAS(potential, setPotentialType(config, value),
      't', "potType", "funcfl|setfl", "setfl makes Cu01.eam.alloy the default file")
SETTING(Names, elements, {}, potential, "elements", readElements(value),
        0, "elements", "A,B,...", "elements to take from the file, in order")
SETTING(Names, meamElements, {}, potential, "meam_elements", readMeamElements(value),
        0, "meam-elements", "A,B,...", "MEAM's entries, as its parameters number them")
SETTING(PairTermList, pairTerms, {}, potential, "pair_terms",
        withPairTerms(config.pairTerms.value_or(PairTermList{}), value),
        0, "pair-terms", "'TERM'", "lj/cut, morse or zbl for two elements; may be repeated", Flag::repeats)
ALIAS(potential, config.pairTerms = withZbl(config.pairTerms.value_or(PairTermList{}), value),
      0, "zbl", "INNER,OUTER", "add the nuclei's repulsion, fading out between these")
SETTING(ByElement, masses, {}, potential, "masses", readMasses(value),
        0, "mass", "A=M,B=M,...", "masses in amu [the potential's]")
SETTING(Convention, convention, Convention::comd, potential, "convention", value.choice<Convention>(),
        0, "convention", "comd|lammps", "whose constants and interpolation [comd]")

HEADING("Initial state")
REQUEST(Int3, cells, (Int3{20, 20, 20}), start, along(0, config.cells, value.count(mostCells)),
        'x', "nx", "N", "unit cells along x [20]")
ALIAS(start, config.cells.y = value.count(mostCells), 'y', "ny", "N", "unit cells along y [20]")
ALIAS(start, config.cells.z = value.count(mostCells), 'z', "nz", "N", "unit cells along z [20]")
REQUEST(double, latticeConstant, -1, start, readLatticeConstant(value),
        'l', "lat", "LENGTH", "lattice constant [-1: the potential's]")
REQUEST(std::optional<Lattice>, lattice, {}, start, value.choice<Lattice>(),
        0, "lattice", "fcc|bcc|hcp", "crystal structure [the potential's]")
REQUEST(Composition, composition, {}, start, readComposition(value),
        0, "composition", "A=F,B=F,...", "random solution with these fractions")
REQUEST(double, vacuum, 0, start, value.notNegative(),
        0, "vacuum", "LENGTH", "empty space added along z [0]")
REQUEST(std::string, structure, {}, start, value.path(),
        0, "structure", "FILE", "atoms from extended XYZ, LAMMPS or POSCAR", Flag::path)
REQUEST(std::optional<VelocityUnit>, velocityUnit, {}, start, value.choice<VelocityUnit>(),
        0, "velocity-unit", "A/ps|A/fs", "of the structure's velocities [its format's]")
REQUEST(Int3, replicate, (Int3{1, 1, 1}), start, readCopies(value),
        0, "replicate", "A,B,C", "copies of the structure on each axis [1,1,1]")
REQUEST(std::optional<Axes>, periodic, {}, start, readAxes(value),
        0, "periodic", "AXES", "such as xy or none; others are open [the file's, or xyz]")
REQUEST(Freeze, freeze, {}, anyStage, withLayer(config.freeze, value),
        0, "freeze", "'z<3'", "hold the atoms that start there; may be repeated",
        Flag::repeats | Flag::ends)
REQUEST(std::optional<double>, temperature, {}, dynamics, value.notNegative(),
        'T', "temp", "KELVIN", "initial temperature [600]")
REQUEST(double, displacement, 0, start, value.between(0, 1000),
        'r', "delta", "LENGTH", "largest initial random displacement [0]")
SETTING(std::uint64_t, seed, 0, anyStage, "seed", value.whole(0, INT64_MAX),
        0, "seed", "N", "of all random numbers [0: CoMD's]")
REQUEST(std::string, restart, {}, start, value.path(),
        0, "restart", "FILE", "continue from a checkpoint for -N more steps", Flag::path)

HEADING("Dynamics")
REQUEST(std::optional<std::int64_t>, steps, {}, program, value.whole(0, mostSteps),
        'N', "nSteps", "N", "time steps [100], or most iterations [10000]")
SETTING(double, timeStep, 1, dynamics, "time_step_fs", value.positive(),
        'D', "dt", "TIME", "time step [1]")
SETTING(std::string, thermostat, "none", dynamics, "method", value.textOr("none"),
        0, "thermostat", "NAME", "none, langevin, csvr or nose-hoover [none; csvr with --pressure]", Flag::ends)
// These two are 0 unless there is a thermostat.
SETTING(double, damping, 0, dynamics, "damping_fs", value.positive(),
        0, "damping", "TIME", "the thermostat's relaxation time [100]")
SETTING(double, targetTemperature, 0, dynamics, "target_temperature", value.notNegative(),
        0, "target-temp", "KELVIN", "the thermostat's temperature [that of -T]")
REQUEST(std::optional<double>, finalTemperature, {}, dynamics, value.notNegative(),
        0, "final-temp", "KELVIN", "ramp the thermostat's temperature to this")
REQUEST(std::optional<std::int64_t>, rampSteps, {}, dynamics, value.whole(1, mostSteps),
        0, "ramp-steps", "N", "the length of that ramp [that of -N]")
SETTING(std::optional<double>, maxMove, {}, dynamics, "stage/max_move", value.noneOr(1e-6, 0.5),
        0, "max-move", "LENGTH", "shorten the time step so that no atom goes further", Flag::ends)
REQUEST(bool, stopDrift, false, dynamics, true,
        0, "stop-drift", "", "first remove the momentum, and any free spin")
SETTING(Precision, precision, Precision::fp64, potential, "precision", value.choice<Precision>(),
        0, "precision", "double|mixed", "mixed does pair terms in float [double]")

HEADING("Monte Carlo")
SETTING(Names, swap, {}, dynamics, "swap", value.isNone() ? Names{} : readElements(value),
        0, "swap", "A,B,...", "let unlike atoms of these elements trade places", Flag::ends)
SETTING(std::int64_t, swapEvery, 100, dynamics, "swap_every", value.whole(1, mostSteps),
        0, "swap-every", "STEPS", "steps between two turns of swaps [100]")
SETTING(std::int64_t, swapTrials, 100, dynamics, "swap_trials", value.whole(1, mostTrialsInTurn),
        0, "swap-trials", "N", "trials in each turn [100]")
SETTING(std::optional<double>, swapTemperature, {}, dynamics, "swap_temperature", value.noneOr(0, 1e12),
        0, "swap-temp", "KELVIN", "their temperature [the thermostat's target]", Flag::ends)

HEADING("Relaxing, pressing and straining")
REQUEST(std::optional<bool>, minimize, {}, program, true,
        0, "minimize", "", "find the nearest minimum of the energy")
SETTING(std::string, minimizer, "cg", minimizing, "minimizer", value.oneOf({"cg", "fire"}),
        0, "minimizer", "cg|fire", "conjugate gradients, or FIRE [cg]")
REQUEST(std::optional<double>, forceTolerance, {}, minimizing, value.between(1e-12, 1e6),
        0, "force-tolerance", "EV/A", "the largest force at a minimum [1e-4]")
REQUEST(std::optional<double>, stressTolerance, {}, minimizing, value.between(1e-12, 1e6),
        0, "stress-tolerance", "GPA", "and the stress's distance from its target [1e-4]")
REQUEST(std::optional<std::optional<double>>, pressure, {}, eitherKind, value.noneOr(-1e4, 1e4),
        0, "pressure", "GPA", "let the box yield to this pressure", Flag::ends)
REQUEST(std::optional<std::string>, couple, {}, eitherKind, readCouple(value),
        0, "couple", "HOW", "iso, aniso, tri, or axes such as x,y [iso]")
REQUEST(std::optional<double>, pressureDamping, {}, dynamics, value.positive(),
        0, "pressure-damping", "TIME", "the barostat's relaxation time [1000; 50 or less under strain]")
REQUEST(std::optional<Triangle>, strainRate, {}, dynamics, withRates(config.strainRate, value),
        0, "strain-rate", "z=RATE", "strain an axis, or shear with xy=, per ps",
        Flag::repeats | Flag::ends)

HEADING("Output and checks")
SETTING(std::int64_t, printRate, 10, output, "", value.whole(1, mostSteps),
        'n', "printRate", "N", "steps between printed rows [10]")
SETTING(bool, fullCheck, false, output, "", value.oneOf({"sample", "full"}) == "full",
        0, "check", "sample|full", "full recomputes all atoms at each row [sample]")
SETTING(bool, stress, false, output, "stage/stress", true,
        0, "stress", "", "add the box and the stress to rows and dumps")
SETTING(bool, msd, false, output, "stage/msd", true,
        0, "msd", "", "add each element's mean-square displacement to rows")
REQUEST(bool, strict, false, program, true,
        0, "strict", "", "exit with 1 after a WARN too")
REQUEST(std::optional<std::uint64_t>, expectedChecksum, {}, program, value.checksum(),
        0, "expect-checksum", "HEX", "fail unless the run ends with this checksum")
REQUEST(std::optional<double>, maxTime, {}, program, value.positive(),
        0, "max-time", "SECONDS", "stop after this long, as on a signal")
REQUEST(std::string, report, {}, program, value.path(),
        0, "json", "FILE", "write the report as JSON")
REQUEST(bool, noYaml, false, program, true,
        0, "no-yaml", "", "leave no YAML report in the working folder")
SETTING(std::string, thermo, {}, file, "", value.path(),
        0, "thermo", "FILE", "write the rows, with pressure, as CSV", Flag::path | Flag::ends)
SETTING(std::string, dump, {}, file, "", value.path(),
        0, "dump", "FILE", "write the atoms; a name with .gz is compressed", Flag::path | Flag::ends)
SETTING(std::optional<DumpFormat>, dumpFormat, {}, file, "", value.choice<DumpFormat>(),
        0, "dump-format", "FORMAT", "xyz, lammps-dump or lammps-data [xyz]")
SETTING(std::optional<DumpColumns>, dumpColumns, {}, file, "", readDumpColumns(value),
        0, "dump-columns", "A,B,...", "ids, unwrapped, velocities, forces, energies, stresses")
SETTING(std::int64_t, dumpEvery, 0, file, "", value.whole(1, mostSteps),
        0, "dump-every", "N", "steps between frames [the last step only]")
SETTING(std::string, checkpoint, {}, file, "", value.path(),
        0, "checkpoint", "FILE", "save the state for --restart", Flag::path | Flag::ends)
SETTING(std::int64_t, checkpointEvery, 0, file, "", value.whole(1, mostSteps),
        0, "checkpoint-every", "N", "steps between saves [the last step only]")

HEADING("Screening a machine")
REQUEST(bool, screen, false, program, true,
        0, "screen", "", "each rank runs the job alone; name bad ones")
REQUEST(int, screenTeam, 1, program, value.count(1000),
        0, "screen-team", "N", "ranks run it in teams of N, to try the network [1]")
REQUEST(double, duration, 0, program, value.between(0, 1e9),
        0, "duration", "SECONDS", "repeat the job for this long [0: once]")
REQUEST(std::optional<double>, slowBelow, {}, program, value.between(0, 1),
        0, "slow-below", "FRACTION", "of its peers' median, a rank is slow [0.8]")
REQUEST(double, screenTimeout, 600, program, value.between(1, 1e9),
        0, "screen-timeout", "SECONDS", "past the duration, a rank counts as hung [600]")
REQUEST(std::string, drainList, {}, program, value.path(),
        0, "drain-list", "FILE", "write the hosts of wrong and failed ranks")

HEADING("Machine (changes the speed, never the result)")
SETTING(std::string, backend, "auto", machine, "", value.oneOf({"auto", "openmp", "cuda"}),
        0, "backend", "auto|openmp|cuda", "where to run [set by the program's name]")
SETTING(std::string, simd, "auto", machine, "",
        value.oneOf({"auto", "avx512", "avx2", "neon", "portable"}),
        0, "simd", "TARGET", "auto, avx512, avx2, neon or portable [auto]")
SETTING(Names, devices, {}, machine, "", readDevices(value),
        0, "device", "N,...", "the GPUs to use, by number or UUID [all, dealt to the ranks]")
SETTING(std::optional<Int3>, grid, {}, machine, "", withRanks(0, config, value),
        'i', "xproc", "N", "ranks along x [chosen; 1 with -j or -k]")
ALIAS(machine, config.grid = withRanks(1, config, value),
      'j', "yproc", "N", "ranks along y [chosen; 1 with -i or -k]")
ALIAS(machine, config.grid = withRanks(2, config, value),
      'k', "zproc", "N", "ranks along z [chosen; 1 with -i or -j]")
REQUEST(bool, taskFarm, false, program, true,
        0, "task-farm", "", "let each process of a launcher run alone")
SETTING(std::optional<double>, skin, {}, machine, "", value.between(0, 1),
        'S', "skinDistance", "FRACTION", "list skin, as a part of the cutoff [chosen]")
SETTING(bool, overlap, true, machine, "", value.whole(0, 1) == 1,
        'a', "gpuAsync", "0|1", "overlap halo exchange and interior forces [1]")
SETTING(std::string, halo, "auto", machine, "", value.oneOf({"auto", "staged", "mpi", "peer", "nccl"}),
        0, "halo", "TRANSPORT", "auto, staged, mpi, peer or nccl [auto]")
SETTING(double, haloTimeout, 600, machine, "", value.notNegative(),
        0, "halo-timeout", "SECONDS", "longest wait for another rank; 0 for no limit [600]")
ALIAS(machine, setGpuAwareMpi(config), 0, "gpu-aware-mpi", "", "the same as --halo mpi")
SETTING(bool, mpiSelfHalo, false, machine, "", true,
        0, "mpi-self-halo", "", "send a rank's own periodic halos by the transport")
SETTING(std::string, gpuLists, "auto", machine, "", value.oneOf({"auto", "half", "full"}),
        0, "gpu-lists", "KIND", "auto, half or full neighbour lists on a GPU [auto]")
SETTING(int, gpuSharedKib, 0, machine, "", value.count(INT32_MAX),
        0, "gpu-shared-memory", "KIB", "cap the shared memory that a GPU block uses")

HEADING("For scripts that drive CoMD-CUDA")
ALIAS(program, setCudaMethod(config, value),
      'm', "method", "NAME", "cpu_nl runs on OpenMP; others have no effect")
ALIAS(program, config.steps = 0, 's', "gpuProfile", "", "the same as -N 0")
ALIAS(program, , 'H', "hilbert", "", "no effect")
ALIAS(program, , 'L', "usePairlist", "", "no effect")
ALIAS(program, , 'I', "ljInterpolation", "", "no effect")
ALIAS(program, , 'P', "spline", "", "no effect")

HEADING("Information")
REQUEST(bool, planOnly, false, program, true,
        0, "plan", "", "print the rank grid and memory; run nothing")
REQUEST(bool, version, false, program, true, 0, "version", "", "print the version")
REQUEST(bool, help, false, program, true, 'h', "help", "", "print this text")
// clang-format on
