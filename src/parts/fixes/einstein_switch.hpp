// LAMMPS's ti/spring, for free energies (Freitas, Asta and de Koning, 2016). The force becomes
// (1 − λ)·F − λ·K·d, that of an Einstein crystal at λ = 1. λ waits at 0, is switched to 1, waits as
// long again, and is switched back. The energy that it reports is that of the springs, K·d²/2.
#pragma once

#include "parts/fix.hpp"

namespace comd::fixes {

class EinsteinSwitch : public PartOf<EinsteinSwitch, Fix> {
 public:
  static constexpr const char* key = "einstein_switch";

  double stiffness = 0;                     // K, in eV/Å²
  std::int64_t switching = 0, waiting = 0;  // steps
  bool smooth = false;                      // λ has no slope at its ends: function 2

  struct Mix {
    double stiffness, coupling;
    int slot;

    COMD_INLINE void operator()(Atom& atom) const {
      const Vec3 d = atom.unwrapped() - atom.memory(slot);
      atom.setForce(atom.force * (1 - coupling) - d * (coupling * stiffness),
                    0.5 * stiffness * dot(d, d));
    }
  };
  using Actions = TypeList<Mix>;

  Fields parameters() override {
    return {{"stiffness", &stiffness},
            {"switching", &switching},
            {"waiting", &waiting},
            {"smooth", &smooth}};
  }
  Fields state() override { return {{"coupling", &coupling_}, {"coupling_rate", &rate_}}; }
  Role role() const override {
    return {.pushes = true, .hasEnergy = true, .isIsotropic = true, .anchors = true};
  }
  void check(const Premises& /*premises*/) const override {
    require(stiffness > 0 && switching > 0 && waiting >= 0,
            "it needs a stiffness and a number of switching steps above 0");
  }
  Reported report() const override { return {{"lambda", coupling_}, {"lambda_rate", rate_}}; }

  void push(Step& step) override {
    const std::int64_t up = step.number - firstStep - waiting, down = up - switching - waiting;
    const auto steps = static_cast<double>(switching);
    const double t =
        std::clamp(static_cast<double>(down >= 0 ? switching - down : up) / steps, 0.0, 1.0);
    const double t4 = t * t * t * t, u = 1 - t;
    const double slope = smooth ? 630 * t4 * u * u * u * u : 1;
    coupling_ = smooth ? t4 * t * (126 + t * (-420 + t * (540 + t * (-315 + 70 * t)))) : t;
    const std::int64_t into = down >= 0 ? down : up;
    rate_ = into >= 0 && into <= switching ? (down >= 0 ? -slope : slope) / steps : 0;
    step.apply(Mix{stiffness, coupling_, static_cast<int>(memory)});
  }

 private:
  double coupling_ = 0, rate_ = 0;  // λ, and its change in a step
};

}  // namespace comd::fixes
