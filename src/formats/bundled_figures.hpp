// How the default run ends at each size: `CoMD -e -x n -y n -z n`. The harness's table is built in.
#pragma once

#include <cstdint>
#include <optional>

namespace comd {

struct BundledFigures {
  static constexpr std::int64_t step = 100;

  double energy;  // eV per atom, to 12 decimals
  std::uint64_t checksum;
};

std::optional<BundledFigures> bundledFigures(int cells);

}  // namespace comd
