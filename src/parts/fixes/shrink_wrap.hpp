// LAMMPS's boundaries s and m: open faces that follow the outermost atoms, a ten-thousandth of the
// first edge away. That changes no force, but the volume, and with it the pressure.
#pragma once

#include "parts/fix.hpp"

namespace comd::fixes {

class ShrinkWrap : public PartOf<ShrinkWrap, Fix> {
 public:
  static constexpr const char* key = "shrink_wrap";

  Axes low, high;          // the faces that follow
  bool onlyGrows = false;  // they stay outside where they first were

  Fields parameters() override {
    return {{"low", &low}, {"high", &high}, {"only_grows", &onlyGrows}};
  }
  Fields state() override { return {{"corner", &first_.corner}, {"cell", &first_.cell}}; }
  Role role() const override { return {.minimizes = true}; }
  void check(const Premises& premises) const override { requireOpenFaces(low, high, premises.box); }

  void push(Step& step) override {
    if (first_ == Outline{}) first_ = step.outline;
    if (!step.isMeasured && !step.hasBarostat) return;
    const auto extent = step.largest(atoms, ReadExtent{});
    if (extent[0] == -HUGE_VAL) return;
    for (int axis = 0; axis < 3; ++axis) {
      const double margin = 1e-4 * first_.cell[axis], bottom = first_.corner[axis];
      const double top = bottom + first_.cell[axis];
      double from = low[axis] ? -extent[3 + axis] - margin : bottom;
      double to = high[axis] ? extent[axis] + margin : top;
      if (onlyGrows) std::tie(from, to) = std::pair(std::min(from, bottom), std::max(to, top));
      if (!low[axis] && !high[axis]) continue;
      step.outline.corner[axis] = from;
      step.outline.cell[axis] = to - from;
    }
  }

 private:
  Outline first_;
};

}  // namespace comd::fixes
