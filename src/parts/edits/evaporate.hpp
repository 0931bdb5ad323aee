// LAMMPS's evaporate: every so many steps it removes some of its atoms, which are usually those of
// a region, chosen at random.
#pragma once

#include "parts/edit.hpp"

namespace comd::edits {

class Evaporate : public PartOf<Evaporate, Edit> {
 public:
  static constexpr const char* key = "evaporate";

  std::int64_t count = 0;  // at most, each time
  std::int64_t every = 0;
  std::int64_t seed = 0;

  Fields parameters() override { return {{"count", &count}, {"every", &every}, {"seed", &seed}}; }
  Fields state() override { return {{"removed", &removed_}}; }
  Role role() const override { return {.isIsotropic = true}; }
  void check(const Premises& /*premises*/) const override {
    require(count >= 1 && every >= 1, "its count and every must be 1 or more");
  }
  Reported report() const override { return {Figure::count("count", removed_)}; }

  bool repeats() const override { return true; }
  std::int64_t next(std::int64_t step) const override { return nextMultiple(step, every); }
  Turnover act(Meter& meter) override {
    Turnover turnover{.removed = idsOf(meter, atoms, count, drawAt(meter, seed))};
    removed_ += std::ssize(turnover.removed);
    return turnover;
  }

 private:
  std::int64_t removed_ = 0;
};

}  // namespace comd::edits
