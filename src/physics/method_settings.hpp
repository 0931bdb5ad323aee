// How the atoms are moved. methods/ has the methods themselves.
#pragma once

#include <cstdint>
#include <string>

#include "support/hash.hpp"

namespace comd {

struct MethodSettings {
  std::string key = "none";  // of a file in methods/
  double timeStep = 1;       // fs
  double damping = 0;        // fs; this and the next are 0 unless the method is a thermostat
  double temperature = 0;    // K
  std::uint64_t seed = 0;
  /// The checksum of the first state, if it came with velocities of its own. Runs that are chained
  /// through structure files all start at step 0, and would otherwise replay the same noise.
  std::uint64_t stateKey = 0;

  std::uint64_t noiseKey() const { return scramble(seed) ^ stateKey; }
  bool operator==(const MethodSettings&) const = default;
};

}  // namespace comd
