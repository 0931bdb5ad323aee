// Trajectories as extended XYZ, in id order and at full precision, with ASE's names and units.
#pragma once

#include <string>

#include "checks/reference.hpp"
#include "parallel/shared_file.hpp"
#include "simulation.hpp"

namespace comd {

/// All ranks call it together. If the file cannot be written, all throw InputError.
class DumpFile {
 public:
  DumpFile(const SimulationSetup& setup, const std::string& path, bool extend)
      : setup_(setup), file_(setup.ranks, path, extend) {}

  bool empty() const { return file_.empty(); }

  /// `atoms` are this rank's, and `virial` is that of all ranks.
  void write(const Measurement& now, double time, const std::vector<AtomRecord>& atoms,
             const VirialTensor& virial);

 private:
  const SimulationSetup& setup_;
  SharedFile file_;
};

}  // namespace comd
