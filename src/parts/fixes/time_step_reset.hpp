// LAMMPS's dt/reset: every so many steps, it chooses the longest time step in which none of its
// atoms goes further than a distance, or gains more than an energy.
#pragma once

#include "parts/fix.hpp"

namespace comd::fixes {

class TimeStepReset : public PartOf<TimeStepReset, Fix> {
 public:
  static constexpr const char* key = "time_step_reset";

  double distance = 0;           // Å
  std::optional<double> energy;  // eV
  double shortest = 0;           // fs
  std::optional<double> longest;
  std::int64_t every = 1;

  /// The opposite of the time step that an atom allows, so that the largest is the one to take.
  struct ReadTime {
    double distance, energy;

    COMD_INLINE std::array<double, 1> operator()(const Atom& atom) const {
      const Vec3 v = atom.velocity, a = atom.force * (1 / atom.mass);
      const double speed = lengthOf(v), acceleration = lengthOf(a);
      const double time = lesser(lesser(distance / speed, std::sqrt(2 * distance / acceleration)),
                                 lesser(energy / (atom.mass * acceleration * speed), unbounded));
      const Vec3 move = v * time + a * (0.5 * time * time);
      return {-time * lesser(1.0, distance / lengthOf(move))};
    }
  };
  using Actions = TypeList<ReadTime>;

  Fields parameters() override {
    return {{"distance", &distance},
            {"energy", &energy},
            {"shortest", &shortest},
            {"longest", &longest},
            {"every", &every}};
  }
  Fields state() override { return {{"time_step", &timeStep_}, {"last_reset", &lastReset_}}; }
  Role role() const override {
    return {.limitsMoves = true, .setsTimeStep = true, .isIsotropic = true};
  }
  void check(const Premises& /*premises*/) const override {
    require(distance > 0 && energy.value_or(1) > 0 && every >= 1,
            "its distance and its energy must be above 0, and every 1 or more");
    require(shortest >= 0 && longest.value_or(unbounded) > shortest,
            "its longest time step must be above its shortest");
  }
  Reported report() const override {
    return {{"time_step", timeStep_.value_or(0)}, Figure::count("last_reset", lastReset_)};
  }

  void start(Step& step) override { reset(step); }
  void endStep(Step& step) override {
    if (step.number % every == 0) reset(step);
  }
  std::optional<double> timeStep() const override { return timeStep_; }

 private:
  static constexpr double unbounded = 1e20;  // fs

  void reset(Step& step) {
    const double allowed = -step.largest(atoms, ReadTime{distance, energy.value_or(HUGE_VAL)})[0];
    const double chosen = std::clamp(allowed, shortest, longest.value_or(unbounded));
    if (chosen == unbounded)
      fail("its atoms neither move nor feel a force: give it a longest step");
    if (std::exchange(timeStep_, chosen) != chosen) lastReset_ = step.number;
  }

  std::optional<double> timeStep_;
  std::int64_t lastReset_ = 0;
};

}  // namespace comd::fixes
