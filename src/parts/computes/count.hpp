// LAMMPS's count(): how many atoms a selection has.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class Count : public PartOf<Count, NumberCompute> {
 public:
  static constexpr const char* key = "count";

  Role role() const override { return {.isIsotropic = true}; }
  std::vector<double> sums(Meter& meter) const override {
    return {static_cast<double>(countOf(meter, atoms))};
  }
};

}  // namespace comd::computes
