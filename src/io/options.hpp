// The command line. Each member's comment names its flag.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "physics/choices.hpp"
#include "support/vec3.hpp"

namespace comd {

struct Options {
  std::string programName = "CoMD";  // argv[0] without its folder
  std::set<std::string> given;       // long names, without dashes, of the flags that were typed
  std::vector<std::string> notes;    // remarks on flags that have no effect, a line each

  bool help = false;     // -h --help
  bool version = false;  // --version
  bool plan = false;     // --plan

  bool eam = false;                          // -e --doeam
  std::string pair = "lj";                   // --pair
  std::string potDir = "pots";               // -d --potDir
  std::string potName;                       // -p --potName; filled in from -t when not typed
  std::string potType = "funcfl";            // -t --potType
  std::vector<std::string> elements;         // --elements; one may be repeated
  std::map<std::string, double> masses;      // --mass
  Convention convention = Convention::comd;  // --convention

  Int3 cells{20, 20, 20};                                   // -x -y -z --nx --ny --nz
  double latticeConstant = -1;                              // -l --lat; negative: the potential's
  std::optional<Lattice> lattice;                           // --lattice
  std::vector<std::pair<std::string, double>> composition;  // --composition
  double vacuum = 0;                                        // --vacuum
  std::string structure;                                    // --structure
  std::optional<VelocityUnit> velocityUnit;                 // --velocity-unit
  Int3 replicate{1, 1, 1};                                  // --replicate
  double temperature = 600;                                 // -T --temp
  double displacement = 0;                                  // -r --delta

  std::int64_t steps = 100;                 // -N --nSteps; 0 with -s --gpuProfile
  std::int64_t printRate = 10;              // -n --printRate
  double timeStep = 1;                      // -D --dt
  bool langevin = false;                    // --thermostat none|langevin
  double damping = 100;                     // --damping
  std::optional<double> targetTemperature;  // --target-temp; else -T, except on --restart
  Precision precision = Precision::full;    // --precision double|mixed

  std::string backend = "auto";  // --backend auto|openmp|cuda; -m cpu_nl; the program's name
  std::string simd = "auto";     // --simd auto|avx512|avx2|portable
  std::optional<Int3> grid;      // -i -j -k --xproc --yproc --zproc; those not typed are 1
  std::optional<double> skin;    // -S --skinDistance, as a fraction of the cutoff
  bool overlap = true;           // -a --gpuAsync 0|1
  bool gpuAwareMpi = false;      // --gpu-aware-mpi
  bool mpiSelfHalo = false;      // --mpi-self-halo
  int gpuSharedKib = 0;          // --gpu-shared-memory; 0: all that the card has
  bool fullCheck = false;        // --check sample|full

  std::string json;                  // --json
  std::string thermo;                // --thermo
  std::string dump;                  // --dump
  std::int64_t dumpEvery = 0;        // --dump-every; 0: the last step only
  std::string checkpoint;            // --checkpoint
  std::int64_t checkpointEvery = 0;  // --checkpoint-every; 0: the last step only
  std::string restart;               // --restart
};

/// `arguments` starts with the program's name. Throws InputError, naming the flag.
/// With --help or --version, all other flags are ignored. Not thread-safe: it uses getopt_long.
Options parseOptions(const std::vector<std::string>& arguments);

/// The text of --help.
std::string usage(const std::string& programName);

}  // namespace comd
