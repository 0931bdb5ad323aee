// LAMMPS's boundary f: an atom that has passed one of these open faces of the box is lost. That
// fails the run, unless it is allowed. The faces are looked at every so many steps.
#pragma once

#include "parts/edit.hpp"

namespace comd::edits {

class FixedFaces : public PartOf<FixedFaces, Edit> {
 public:
  static constexpr const char* key = "fixed_faces";

  Axes low, high;
  std::string lost = "error";  // or "warn", or "ignore"
  std::int64_t every = 20;

  Fields parameters() override {
    return {{"low", &low}, {"high", &high}, {"lost", &lost}, {"every", &every}};
  }
  Fields state() override { return {{"removed", &removed_}}; }
  void check(const Premises& premises) const override {
    requireOpenFaces(low, high, premises.box);
    require(lost == "error" || lost == "warn" || lost == "ignore",
            "lost must be error, warn or ignore");
    require(every >= 1, "every must be 1 or more");
  }
  Reported report() const override { return {Figure::count("lost", removed_)}; }

  bool repeats() const override { return true; }
  std::int64_t next(std::int64_t step) const override { return nextMultiple(step, every); }

  Turnover act(Meter& meter) override {
    const Vec3 bottom = meter.space.corner, top = bottom + meter.space.box.edges();
    Region inside;
    for (int axis = 0; axis < 3; ++axis) {
      inside.low[axis] = low[axis] ? bottom[axis] : -Selection::far;
      inside.high[axis] = high[axis] ? top[axis] : Selection::far;
    }
    Turnover turnover{.removed = idsOf(meter, atoms & ~Selection::block(inside.low, inside.high))};
    if (turnover.removed.empty()) return turnover;
    if (lost == "error")
      throw PartFailed(
          label() + ": {atom} has left the box; lost=\"warn\" or \"ignore\" allows that",
          turnover.removed[0]);
    if (lost == "warn") turnover.warnings = {label() + ": atoms have left the box, and are lost"};
    removed_ += std::ssize(turnover.removed);
    return turnover;
  }

 private:
  std::int64_t removed_ = 0;
};

}  // namespace comd::edits
