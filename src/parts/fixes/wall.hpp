// LAMMPS's flat walls. Within a cutoff c, an atom at the distance r has the energy below, less its
// value at c. With s = σ/r,
//
//   harmonic   ε·(r − c)²
//   lj93       ε·(2/15·s⁹ − s³)
//   lj126      4ε·(s¹² − s⁶)
//   lj1043     2πε·(2/5·s¹⁰ − s⁴ − √2·σ³/(3·(r + 0.61·σ/√2)³))
//   morse      ε·(e^(−2α(r − σ)) − 2·e^(−α(r − σ)))
#pragma once

#include <numbers>

#include "parts/face.hpp"
#include "physics/elementary.hpp"

namespace comd::fixes {

class Wall : public PartOf<Wall, Fix> {
 public:
  static constexpr const char* key = "wall";

  Face face;
  std::string style = "harmonic";
  Schedule epsilon, sigma;  // eV, or eV/Å² if it is harmonic; Å
  double alpha = 0;         // 1/Å
  double cutoff = 0;        // Å

  struct Repel {
    enum Style { harmonic, lj93, lj126, lj1043, morse };
    struct Value {
      double energy, force;
    };

    Face::Plane plane;
    int style;
    double epsilon, sigma, alpha, cutoff, atCutoff;

    /// For ε = 1.
    COMD_INLINE Value at(double r) const {
      const double s = sigma / r, s2 = s * s, s3 = s2 * s, s4 = s2 * s2, s6 = s3 * s3;
      if (style == harmonic) return {(r - cutoff) * (r - cutoff), 2 * (cutoff - r)};
      if (style == lj93) return {s3 * (2.0 / 15 * s6 - 1), s3 * (1.2 * s6 - 3) / r};
      if (style == lj126) return {4 * s6 * (s6 - 1), 24 * s6 * (2 * s6 - 1) / r};
      if (style == morse) {
        const double decay = exponential(-alpha * (r - sigma));
        return {decay * (decay - 2), 2 * alpha * decay * (decay - 1)};
      }
      constexpr double root2 = std::numbers::sqrt2, turn = 2 * std::numbers::pi;
      const double far = r + 0.61 / root2 * sigma, t = sigma / far, bulk = root2 * t * t * t;
      return {turn * (s4 * (0.4 * s6 - 1) - bulk / 3), turn * (4 * s4 * (s6 - 1) / r - bulk / far)};
    }

    COMD_INLINE void operator()(Atom& atom) const {
      const double r = plane.distanceOf(atom);
      if (r >= cutoff) return;
      if (r <= 0) return atom.fail();
      const Value value = at(r);
      atom.push(plane.normal() * (epsilon * value.force), epsilon * (value.energy - atCutoff));
    }
  };
  using Actions = TypeList<Repel>;

  Fields parameters() override {
    return face.fields() + Fields{{"style", &style},
                                  {"epsilon", &epsilon},
                                  {"sigma", &sigma},
                                  {"alpha", &alpha},
                                  {"cutoff", &cutoff}};
  }
  Role role() const override {
    return {.pushes = true,
            .hasEnergy = true,
            .minimizes = true,
            .failure = "{atom} is on the wall, or behind it"};
  }
  void check(const Premises& premises) const override {
    face.check(premises.box);
    require(number() <= Repel::morse, "its style must be harmonic, lj93, lj126, lj1043 or morse");
    require(cutoff > 0 && epsilon != Schedule() && epsilon.least() >= 0,
            "it needs a cutoff and an epsilon above 0");
    require(number() == Repel::harmonic || sigma.least() > 0, "it needs a sigma above 0");
    require((number() == Repel::morse) == (alpha > 0), "a morse wall needs an alpha, and no other");
  }

  void push(Step& step) override {
    Repel repel{face.at(step), number(), step(epsilon), step(sigma), alpha, cutoff, 0};
    repel.atCutoff = repel.at(cutoff).energy;
    step.apply(repel);
  }

 private:
  int number() const {
    constexpr std::array styles{"harmonic", "lj93", "lj126", "lj1043", "morse"};
    return static_cast<int>(std::find(styles.begin(), styles.end(), style) - styles.begin());
  }
};

}  // namespace comd::fixes
