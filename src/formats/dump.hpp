// Trajectories as extended XYZ, in id order and at full precision, with ASE's names and units.
#pragma once

#include <string>

#include "checks/reference.hpp"
#include "checks/tallies.hpp"
#include "domain/run_setup.hpp"
#include "formats/resumption.hpp"
#include "parallel/shared_file.hpp"
#include "physics/orientation.hpp"

namespace comd {

/// As a dump gives it.
Vec3 dumpedPosition(const Box& box, const Orientation& orientation, const Vec3& position);

/// All ranks call it together. If the file cannot be written, all throw InputError.
class DumpFile {
 public:
  DumpFile(const RunSetup& setup, const Orientation& orientation, const std::string& path,
           bool extend)
      : setup_(setup), orientation_(orientation), file_(setup.ranks, path, extend) {}

  /// `atoms` are this rank's, and `virial` is that of all ranks.
  void write(const Measurement& now, const std::vector<AtomRecord>& atoms,
             const VirialTensor& virial);
  void sync() { file_.sync(); }
  void close() { file_.close(); }

  static SoundPart findSoundPart(std::istream& file, const Measurement& now);

 private:
  const RunSetup& setup_;
  Orientation orientation_;
  SharedFile file_;
};

}  // namespace comd
