#include "flags/flags.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <set>

#include "flags/box_flags.hpp"
#include "methods/catalog/catalog.hpp"
#include "physics/atoms.hpp"
#include "physics/potential.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr int mostCells = 1'000'000;
constexpr int largestInt = std::numeric_limits<int>::max();
constexpr std::int64_t mostSteps = 1'000'000'000'000'000;
constexpr double lightestMass = 0.1, heaviestMass = 1e6;  // amu
constexpr double mostSeconds = 1e9;
constexpr double compositionTolerance = 1e-6;

using Value = const FlagValue&;

void checkElementNames(Value value, const std::vector<std::string>& names) {
  const auto isName = [](const std::string& name) {
    return std::isalpha(static_cast<unsigned char>(name.front())) != 0 &&
           name.find_first_of(" \t=") == std::string::npos;
  };
  if (!std::all_of(names.begin(), names.end(), isName)) value.refuse("element names, as in Ni");
  if (std::set(names.begin(), names.end()).size() > mostSpecies) {
    value.refuse(fmt::format("at most {} elements", mostSpecies));
  }
}

void setElements(Options& options, Value value) {
  for (Value name : value.split(',', "a list such as Ni,Al")) {
    options.elements.push_back(name.text());
  }
  checkElementNames(value, options.elements);
}

/// A list such as Ni=0.75,Al=0.25, of numbers above 0.
std::vector<std::pair<std::string, double>> numbersByElement(Value value, std::string_view wanted) {
  std::vector<std::pair<std::string, double>> numbers;
  std::vector<std::string> names;
  for (Value item : value.split(',', wanted)) {
    const auto nameAndNumber = item.split('=', wanted);
    if (nameAndNumber.size() != 2) value.refuse(wanted);
    if (std::ranges::count(names, nameAndNumber[0].text()) > 0)
      value.refuse("each element only once");
    names.push_back(nameAndNumber[0].text());
    numbers.emplace_back(names.back(), nameAndNumber[1].positive());
  }
  checkElementNames(value, names);
  return numbers;
}

void setMasses(Options& options, Value value) {
  for (const auto& [element, mass] : numbersByElement(value, "a list such as Cu=64.928,H=2.014")) {
    if (mass < lightestMass || mass > heaviestMass)
      value.refuse(fmt::format("masses from {} to {:g} amu", lightestMass, heaviestMass));
    options.masses[element] = mass;
  }
}

void setComposition(Options& options, Value value) {
  options.composition = numbersByElement(value, "a list such as Ni=0.75,Al=0.25");
  double total = 0;
  for (const auto& part : options.composition) total += part.second;
  // The allowance keeps three times 0.333333, which is just at the limit, from failing by rounding.
  if (std::abs(total - 1) > compositionTolerance + 1e-14) value.refuse("fractions that sum to 1");
}

void setReplicate(Options& options, Value value) {
  constexpr std::string_view wanted = "three counts, as in 2,2,1";
  const auto counts = value.split(',', wanted);
  if (counts.size() != 3) value.refuse(wanted);
  for (int axis = 0; axis < 3; ++axis) options.replicate[axis] = counts[axis].count(mostCells);
}

void setLatticeConstant(Options& options, Value value) {
  constexpr std::string_view wanted = "a length above 0, or -1 for the potential's";
  options.latticeConstant = value.number(wanted);
  if (options.latticeConstant == 0) value.refuse(wanted);
}

template <class Catalog>
const std::string& keyIn(const Catalog& catalog, Value value) {
  std::vector<std::string_view> keys;
  for (const auto& entry : catalog) keys.push_back(entry.first);
  return value.oneOf(keys);
}

void setPair(Options& options, Value value) { options.pair = keyIn(pairPotentials(), value); }

void setPotentialType(Options& options, Value value) {
  const bool setfl = value.oneOf({"funcfl", "setfl"}) == "setfl";
  if (!options.potName) options.potName = setfl ? "Cu01.eam.alloy" : "Cu_u6.eam";
}

template <class Choice, auto member>
void setChoice(Options& options, Value value) {
  const auto names = namesOf(Choice{});
  options.*member = *choiceNamed<Choice>(value.oneOf({names.begin(), names.end()}));
}

void setDumpColumns(Options& options, Value value) {
  DumpColumns& columns = options.dumpColumns.emplace();
  if (value.text() == "none") return;
  const std::map<std::string, bool*> choices{{"ids", &columns.ids},
                                             {"unwrapped", &columns.unwrapped},
                                             {"velocities", &columns.velocities},
                                             {"forces", &columns.forces},
                                             {"energies", &columns.energies},
                                             {"stresses", &columns.stresses}};
  for (Value name : value.split(',', "a list such as ids,forces"))
    *choices.at(keyIn(choices, name)) = true;
}

void setMethod(Options& options, Value value) {
  value.oneOf({"thread_atom", "warp_atom", "cta_cell", "thread_atom_nl", "warp_atom_nl", "cpu_nl"});
  if (value.text() != "cpu_nl") return;
  if (options.given.contains("backend") && options.backend == "cuda") {
    throw InputError("-m (--method) cpu_nl cannot be combined with --backend cuda");
  }
  options.backend = "openmp";
}

void setGpuAwareMpi(Options& options, Value /*none*/) {
  if (options.halo != "auto" && options.halo != "mpi")
    throw InputError("--gpu-aware-mpi cannot be combined with --halo {}", options.halo);
  options.halo = "mpi";
}

void setDevices(Options& options, Value value) {
  constexpr std::string_view wanted = "a list of GPUs, by number or by UUID as in nvidia-smi -L";
  for (Value item : value.split(',', wanted)) {
    const std::string& name = item.text();
    const bool isUuid = name.starts_with("GPU-") || name.starts_with("MIG-");
    if (!isUuid && (name.size() > 4 || name.find_first_not_of("0123456789") != name.npos))
      value.refuse(wanted);
    options.devices.push_back(name);
  }
}

template <int axis>
void setCells(Options& options, Value value) {
  options.cells[axis] = value.count(mostCells);
}

template <int axis>
void setRanks(Options& options, Value value) {
  Int3 grid = options.grid.value_or(Int3{1, 1, 1});
  grid[axis] = value.count(largestInt);
  options.grid = grid;
}

template <auto member>
void turnOn(Options& options, Value) {
  options.*member = true;
}

template <auto member>
void setPath(Options& options, Value value) {
  options.*member = value.path();
}

template <auto member>
void setInterval(Options& options, Value value) {
  options.*member = value.whole(1, mostSteps);
}

void ignore(Options&, Value) {}

std::vector<Flag> potentialFlags() {
  return {
      {'e', "doeam", "", "use EAM; without it, a pair potential", turnOn<&Options::eam>},
      {0, "pair", "NAME", "that pair potential [lj: Lennard-Jones]", setPair},
      {'d', "potDir", "DIR", "folder of potential files [pots]", setPath<&Options::potDir>},
      {'p', "potName", "FILE", "funcfl, setfl or eam/fs file [Cu_u6.eam]",
       setPath<&Options::potName>},
      {'t', "potType", "funcfl|setfl", "setfl makes Cu01.eam.alloy the default file",
       setPotentialType},
      {0, "elements", "A,B,...", "elements to take from the file, in order", setElements},
      {0, "mass", "A=M,B=M,...", "masses in amu [the potential's]", setMasses, 1},
      {0, "convention", "comd|lammps", "whose constants and interpolation [comd]",
       setChoice<Convention, &Options::convention>},
  };
}

std::vector<Flag> initialStateFlags() {
  return {
      {'x', "nx", "N", "unit cells along x [20]", setCells<0>},
      {'y', "ny", "N", "unit cells along y [20]", setCells<1>},
      {'z', "nz", "N", "unit cells along z [20]", setCells<2>},
      {'l', "lat", "LENGTH", "lattice constant [-1: the potential's]", setLatticeConstant},
      {0, "lattice", "fcc|bcc|hcp", "crystal structure [the potential's]",
       setChoice<Lattice, &Options::lattice>},
      {0, "composition", "A=F,B=F,...", "random solution with these fractions", setComposition},
      {0, "vacuum", "LENGTH", "empty space added along z [0]",
       [](Options& options, Value value) { options.vacuum = value.notNegative(); }},
      {0, "structure", "FILE", "atoms from extended XYZ, LAMMPS or POSCAR",
       setPath<&Options::structure>},
      {0, "velocity-unit", "A/ps|A/fs", "of the structure's velocities [its format's]",
       setChoice<VelocityUnit, &Options::velocityUnit>, 1},
      {0, "replicate", "A,B,C", "copies of the structure on each axis [1,1,1]", setReplicate},
      {0, "periodic", "AXES", "such as xy or none; others are open [the file's, or xyz]",
       setPeriodic, 1},
      {0, "freeze", "'z<3'", "hold the atoms that start there; may be repeated", addFrozenLayer, 1,
       true},
      {'T', "temp", "KELVIN", "initial temperature [600]",
       [](Options& options, Value value) { options.temperature = value.notNegative(); }},
      {'r', "delta", "LENGTH", "largest initial random displacement [0]",
       [](Options& options, Value value) { options.displacement = value.between(0, 1000); }},
      {0, "seed", "N", "of all random numbers [0: CoMD's]",
       [](Options& options, Value value) { options.seed = value.whole(0, INT64_MAX); }, 1},
      {0, "restart", "FILE", "continue from a checkpoint for -N more steps",
       setPath<&Options::restart>},
  };
}

std::vector<Flag> dynamicsFlags() {
  return {
      {'N', "nSteps", "N", "time steps [100], or most iterations [10000]",
       [](Options& options, Value value) { options.steps = value.whole(0, mostSteps); }},
      {'D', "dt", "TIME", "time step [1]",
       [](Options& options, Value value) { options.timeStep = value.positive(); }},
      {0, "thermostat", "NAME", "none, langevin or csvr [none; csvr with --pressure]",
       [](Options& options, Value value) { options.method = keyIn(methodCatalog(), value); }},
      {0, "damping", "TIME", "the thermostat's relaxation time [100]",
       [](Options& options, Value value) { options.damping = value.positive(); }},
      {0, "target-temp", "KELVIN", "the thermostat's temperature [that of -T]",
       [](Options& options, Value value) { options.targetTemperature = value.notNegative(); }},
      {0, "final-temp", "KELVIN", "ramp the thermostat's temperature to this",
       [](Options& options, Value value) { options.finalTemperature = value.notNegative(); }, 1},
      {0, "ramp-steps", "N", "the length of that ramp [that of -N]",
       setInterval<&Options::rampSteps>, 1},
      {0, "max-move", "LENGTH", "shorten the time step so that no atom goes further",
       [](Options& options, Value value) {
         options.maxMove = value.text() == "none" ? 0 : value.between(1e-6, 0.5);
       },
       1},
      {0, "stop-drift", "", "first remove the momentum, and any free spin",
       turnOn<&Options::stopDrift>, 2},
      {0, "precision", "double|mixed", "mixed does pair terms in float [double]",
       setChoice<Precision, &Options::precision>},
  };
}

std::vector<Flag> relaxingFlags() {
  return {
      {0, "minimize", "", "find the nearest minimum of the energy", turnOn<&Options::minimize>, 1},
      {0, "force-tolerance", "EV/A", "the largest force at a minimum [1e-4]",
       [](Options& options, Value value) { options.forceTolerance = value.between(1e-12, 1e6); },
       1},
      {0, "stress-tolerance", "GPA", "and the stress's distance from its target [1e-4]",
       [](Options& options, Value value) { options.stressTolerance = value.between(1e-12, 1e6); },
       1},
      {0, "pressure", "GPA", "let the box yield to this pressure",
       [](Options& options, Value value) {
         options.pressure.emplace();
         if (value.text() != "none") *options.pressure = value.between(-1e4, 1e4);
       },
       1},
      {0, "couple", "HOW", "iso, aniso, tri, or axes such as x,y [iso]", setCouple, 1},
      {0, "pressure-damping", "TIME",
       "the barostat's relaxation time [1000; 50 or less under strain]",
       [](Options& options, Value value) { options.pressureDamping = value.positive(); }, 1},
      {0, "strain-rate", "z=RATE", "strain an axis, or shear with xy=, per ps", addStrainRates, 1,
       true},
  };
}

std::vector<Flag> outputFlags() {
  return {
      {'n', "printRate", "N", "steps between printed rows [10]", setInterval<&Options::printRate>},
      {0, "check", "sample|full", "full recomputes all atoms at each row [sample]",
       [](Options& options, Value value) {
         options.fullCheck = value.oneOf({"sample", "full"}) == "full";
       }},
      {0, "stress", "", "add the box and the stress to rows and dumps", turnOn<&Options::stress>,
       1},
      {0, "msd", "", "add each element's mean-square displacement to rows", turnOn<&Options::msd>,
       1},
      {0, "strict", "", "exit with 1 after a WARN too", turnOn<&Options::strict>, 1},
      {0, "expect-checksum", "HEX", "fail unless the run ends with this checksum",
       [](Options& options, Value value) { options.expectedChecksum = value.checksum(); }, 1},
      {0, "max-time", "SECONDS", "stop after this long, as on a signal",
       [](Options& options, Value value) { options.maxTime = value.positive(); }, 1},
      {0, "json", "FILE", "write the report as JSON", setPath<&Options::report>},
      {0, "no-yaml", "", "leave no YAML report in the working folder", turnOn<&Options::noYaml>, 1},
      {0, "thermo", "FILE", "write the rows, with pressure, as CSV", setPath<&Options::thermo>},
      {0, "dump", "FILE", "write the atoms; a name with .gz is compressed",
       setPath<&Options::dump>},
      {0, "dump-format", "FORMAT", "xyz, lammps-dump or lammps-data [xyz]",
       setChoice<DumpFormat, &Options::dumpFormat>, 1},
      {0, "dump-columns", "A,B,...", "ids, unwrapped, velocities, forces, energies, stresses",
       setDumpColumns, 1},
      {0, "dump-every", "N", "steps between frames [the last step only]",
       setInterval<&Options::dumpEvery>},
      {0, "checkpoint", "FILE", "save the state for --restart", setPath<&Options::checkpoint>},
      {0, "checkpoint-every", "N", "steps between saves [the last step only]",
       setInterval<&Options::checkpointEvery>},
  };
}

std::vector<Flag> screenFlags() {
  return {
      {0, "screen", "", "each rank runs the job alone; name bad ones", turnOn<&Options::screen>, 1},
      {0, "duration", "SECONDS", "repeat the job for this long [0: once]",
       [](Options& options, Value value) { options.duration = value.between(0, mostSeconds); }, 1},
      {0, "slow-below", "FRACTION", "of its peers' median, a rank is slow [0.8]",
       [](Options& options, Value value) { options.slowBelow = value.between(0, 1); }, 1},
      {0, "screen-timeout", "SECONDS", "past the duration, a rank counts as hung [600]",
       [](Options& options, Value value) { options.screenTimeout = value.between(1, mostSeconds); },
       1},
      {0, "drain-list", "FILE", "write the hosts of wrong and failed ranks",
       setPath<&Options::drainList>, 1},
  };
}

std::vector<Flag> machineFlags() {
  return {
      {0, "backend", "auto|openmp|cuda", "where to run [set by the program's name]",
       [](Options& options, Value value) {
         options.backend = value.oneOf({"auto", "openmp", "cuda"});
       }},
      {0, "simd", "TARGET", "auto, avx512, avx2, neon or portable [auto]",
       [](Options& options, Value value) {
         options.simd = value.oneOf({"auto", "avx512", "avx2", "neon", "portable"});
       }},
      {0, "device", "N,...", "the GPUs to use, by number or UUID [all, dealt to the ranks]",
       setDevices, 2},
      {'i', "xproc", "N", "ranks along x [chosen; 1 with -j or -k]", setRanks<0>},
      {'j', "yproc", "N", "ranks along y [chosen; 1 with -i or -k]", setRanks<1>},
      {'k', "zproc", "N", "ranks along z [chosen; 1 with -i or -j]", setRanks<2>},
      {0, "task-farm", "", "let each process of a launcher run alone", turnOn<&Options::taskFarm>,
       1},
      {'S', "skinDistance", "FRACTION", "list skin, as a part of the cutoff [chosen]",
       [](Options& options, Value value) { options.skin = value.between(0, 1); }},
      {'a', "gpuAsync", "0|1", "overlap halo exchange and interior forces [1]",
       [](Options& options, Value value) { options.overlap = value.whole(0, 1) == 1; }},
      {0, "halo", "TRANSPORT", "auto, staged, mpi, peer or nccl [auto]",
       [](Options& options, Value value) {
         options.halo = value.oneOf({"auto", "staged", "mpi", "peer", "nccl"});
       },
       1},
      {0, "halo-timeout", "SECONDS", "longest wait for another rank; 0 for no limit [600]",
       [](Options& options, Value value) { options.haloTimeout = value.notNegative(); }, 1},
      {0, "gpu-aware-mpi", "", "the same as --halo mpi", setGpuAwareMpi},
      {0, "mpi-self-halo", "", "send a rank's own periodic halos by the transport",
       turnOn<&Options::mpiSelfHalo>},
      {0, "gpu-lists", "KIND", "auto, half or full neighbour lists on a GPU [auto]",
       [](Options& options, Value value) {
         options.gpuLists = value.oneOf({"auto", "half", "full"});
       }},
      {0, "gpu-shared-memory", "KIB", "cap the shared memory that a GPU block uses",
       [](Options& options, Value value) { options.gpuSharedKib = value.count(largestInt); }},
  };
}

/// These come after --backend and -N in the table, since two of them override those.
std::vector<Flag> comdCudaFlags() {
  return {
      {'m', "method", "NAME", "cpu_nl runs on OpenMP; others have no effect", setMethod},
      {'s', "gpuProfile", "", "the same as -N 0",
       [](Options& options, Value) { options.steps = 0; }},
      {'H', "hilbert", "", "no effect", ignore},
      {'L', "usePairlist", "", "no effect", ignore},
      {'I', "ljInterpolation", "", "no effect", ignore},
      {'P', "spline", "", "no effect", ignore},
  };
}

std::vector<Flag> informationFlags() {
  return {
      {0, "plan", "", "print the rank grid and memory; run nothing", turnOn<&Options::planOnly>},
      {0, "version", "", "print the version", turnOn<&Options::version>},
      {'h', "help", "", "print this text", turnOn<&Options::help>},
  };
}

}  // namespace

std::string Flag::label() const {
  return letter != 0 ? fmt::format("-{} (--{})", letter, name) : fmt::format("--{}", name);
}

const std::vector<FlagGroup>& flagGroups() {
  static const std::vector<FlagGroup> groups = {
      {"Potential", potentialFlags()},
      {"Initial state", initialStateFlags()},
      {"Dynamics", dynamicsFlags()},
      {"Relaxing, pressing and straining", relaxingFlags()},
      {"Output and checks", outputFlags()},
      {"Screening a machine", screenFlags()},
      {"Machine (changes the speed, never the result)", machineFlags()},
      {"For scripts that drive CoMD-CUDA", comdCudaFlags()},
      {"Information", informationFlags()},
  };
  return groups;
}

const std::vector<Flag>& allFlags() {
  static const std::vector<Flag> flags = [] {
    std::vector<Flag> joined;
    for (const FlagGroup& group : flagGroups()) {
      joined.insert(joined.end(), group.flags.begin(), group.flags.end());
    }
    return joined;
  }();
  return flags;
}

}  // namespace comd
