// What to simulate, where, and which files to write. docs/options.md explains each setting.
// Lengths are in Å, times in fs and temperatures in K.
//
// A setting that is left empty takes its default, or on a restart the checkpoint's value.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/dump_choices.hpp"
#include "parallel/node.hpp"
#include "physics/box.hpp"

namespace comd {

struct Handover;
struct KeptInput;
struct Structure;

/// The space between two planes across an axis.
struct Layer {
  int axis = 0;
  double low = -HUGE_VAL, high = HUGE_VAL;  // both belong to it
  std::string text;                         // such as "z<3"
};

struct Config {
  // The potential.
  bool eam = false;
  std::optional<std::string> pair;  // the key of a pair potential
  std::optional<std::string> potDir, potName;
  std::vector<std::string> elements;     // one may be repeated
  std::map<std::string, double> masses;  // amu, by element
  std::optional<Convention> convention;
  std::optional<Precision> precision;

  // The atoms: from a checkpoint, else from a structure file, else a crystal.
  std::string restart;
  std::string structure;
  /// In place of those files, whose names then only serve messages. Each rank has its share. Given
  /// both, and no `restart`, the run goes on from the handover with the new atoms.
  std::shared_ptr<const Handover> handover;
  std::shared_ptr<const Structure> atoms;
  std::shared_ptr<KeptInput> keptInput;
  std::optional<VelocityUnit> velocityUnit;
  Int3 replicate{1, 1, 1};
  Int3 cells{20, 20, 20};
  double latticeConstant = -1;  // negative: the potential's
  std::optional<Lattice> lattice;
  std::vector<std::pair<std::string, double>> composition;
  double vacuum = 0;
  std::optional<Axes> periodic;
  std::vector<Layer> freeze;          // the atoms in any of these are held
  bool release = false;               // no atom is held but those, whatever a file says
  std::optional<double> temperature;  // if given, it replaces a structure's own velocities
  double displacement = 0;
  std::optional<std::uint64_t> seed;

  // How they move.
  std::optional<std::string> method;  // the key of one in methods/
  std::optional<double> timeStep, damping, targetTemperature, finalTemperature;
  std::optional<std::int64_t> rampSteps;
  std::optional<std::int64_t> steps;              // that are planned
  std::optional<std::optional<double>> pressure;  // GPa, or none at all
  std::optional<std::string> couple;              // "iso", "aniso", "tri" or a list such as "x,y"
  std::optional<double> pressureDamping;
  std::optional<Triangle> strainRate;  // per ps
  std::optional<double> maxMove;       // 0: any
  bool stopDrift = false;              // at the start of this stage
  bool minimize = false;
  std::optional<double> forceTolerance, stressTolerance;  // eV/Å and GPa

  // Where. These change the speed, never the result.
  std::string backend = "auto";  // or "openmp" or "cuda"
  std::string simd = "auto";
  std::vector<std::string> devices;  // the GPUs to deal out, by number or UUID; empty: all
  std::optional<int> cardTurn;       // which of them this rank prefers; empty: by its launcher
  std::optional<Int3> grid;          // of ranks
  std::optional<double> skin;        // as a fraction of the cutoff
  bool overlap = true;               // of halo exchange and interior forces
  std::string halo = "auto";         // the transport: or "staged", "mpi", "peer" or "nccl"
  double haloTimeout = 600;          // seconds; 0: wait for ever
  bool mpiSelfHalo = false;
  std::string gpuLists = "auto";
  int gpuSharedKib = 0;     // 0: all that the card has
  bool planOnly = false;    // nothing will run, so any grid and any size may be described
  bool sharesGpus = false;  // ranks on one card take turns, where all but one would sleep
  std::optional<NodeShare> nodeShare;  // empty: the simulation's own ranks share out the node

  // Rows, audits and files. An interval of 0 means the last step only.
  std::int64_t printRate = 10;
  bool fullCheck = false;
  bool stress = false;
  bool msd = false;
  bool unwraps = false;  // the caller will ask for unwrapped positions
  std::optional<DumpFormat> dumpFormat;
  std::optional<DumpColumns> dumpColumns;
  std::string thermo, dump, checkpoint;
  std::int64_t dumpEvery = 0, checkpointEvery = 0;
  std::string report, drainList;  // the caller writes these; they are only checked with the others

  double initialTemperature() const { return temperature.value_or(600); }
  DumpFormat formatOfDump() const { return dumpFormat.value_or(formatByName(dump)); }
};

}  // namespace comd
