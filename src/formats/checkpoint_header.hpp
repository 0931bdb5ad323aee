// The JSON object at the front of a checkpoint.
#pragma once

#include <string>

#include "checks/atom_names.hpp"
#include "formats/settings.hpp"
#include "physics/box.hpp"
#include "physics/descent.hpp"
#include "physics/orientation.hpp"
#include "physics/steering.hpp"

namespace comd {

struct CheckpointHeader {
  Settings settings;
  std::uint64_t potentialFingerprint = 0;
  Box box;
  std::int64_t step = 0;
  TimeOrigin timeOrigin;
  std::uint64_t atomCount = 0;
  std::uint64_t checksum = 0;  // the state checksum, which covers the atoms
  AtomNames atomNames;         // without labels
  Orientation orientation;
  bool holdsAtoms = false;
  std::vector<std::string> frozen;  // the regions whose atoms were held, in words
  std::optional<Descent> descent;   // the atoms then hold its directions in place of velocities
  BarostatLag lag;

  std::uint64_t trailChecksum = 0;

  // Of a file that was read: where its sections start after the header, and all the bytes there.
  std::uint64_t atomsOffset = 0, trailsOffset = 0, bodyBytes = 0;
};

inline constexpr std::uint32_t checkpointVersion = 2;

std::string encodeHeader(const CheckpointHeader& header);
/// Of any version up to the present one. Throws InputError, which names `path`.
CheckpointHeader decodeHeader(const std::string& text, std::uint32_t version,
                              const std::string& path);

}  // namespace comd
