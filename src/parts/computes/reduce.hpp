// LAMMPS's reduce: the sum, mean, least or most of each column of a compute, over some atoms. Of no
// atoms it is 0.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class Reduce : public PartOf<Reduce, NumberCompute> {
 public:
  static constexpr const char* key = "reduce";

  OwnedPart of;
  std::string how = "sum";

  Fields parameters() override { return {{"of", &of}, {"how", &how}}; }
  Role role() const override { return {.isIsotropic = true}; }
  void checkAmong(Others others) const override {
    require(how == "sum" || how == "mean" || how == "min" || how == "max",
            "how must be sum, mean, min or max");
    require(sourceOf(of, others).form(others) == Form::ofEachAtom,
            "it needs a measurement of each atom");
  }
  Names columns(Others others) const override { return sourceOf(of, others).columns(others); }

  std::vector<double> sums(Meter& meter) const override {
    sourceOf(of, meter.parts).tabulate(meter);
    std::vector<double> found(columns(meter.parts).size());
    for (int k = 0; k < std::ssize(found); ++k) {
      const Summary summary = meter.summarize(atoms, k);
      if (summary.count == 0) continue;
      const double among = how == "mean" ? static_cast<double>(summary.count) : 1;
      found[k] = how == "min"   ? summary.least
                 : how == "max" ? summary.most
                                : summary.total.value() / among;
    }
    return found;
  }
};

}  // namespace comd::computes
