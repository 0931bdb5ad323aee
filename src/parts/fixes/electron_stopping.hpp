// LAMMPS's electron/stopping: an atom whose kinetic energy is above a threshold is braked by the
// stopping power of the electrons, which a table gives in straight lines between its energies.
#pragma once

#include "parts/fix.hpp"

namespace comd::fixes {

class ElectronStopping : public PartOf<ElectronStopping, Fix> {
 public:
  static constexpr const char* key = "electron_stopping";

  double threshold = 0;          // eV
  std::vector<double> energies;  // eV, rising
  std::vector<double> powers;    // eV/Å

  struct Brake {
    double threshold;
    int rows;

    /// The table has the energies, and then the powers.
    COMD_INLINE void operator()(Atom& atom, const double* table) const {
      const double energy = atom.kineticEnergy();
      if (energy < threshold || energy < table[0]) return;
      if (energy > table[rows - 1]) return atom.fail();
      int low = 0;
      for (int high = rows - 1; high - low > 1;) {
        const int middle = (low + high) / 2;
        (table[middle] < energy ? low : high) = middle;
      }
      const double share = (energy - table[low]) / (table[low + 1] - table[low]);
      const double* power = table + rows + low;
      const double speed = lengthOf(atom.velocity);
      atom.push(atom.velocity * (-(power[0] + (power[1] - power[0]) * share) / speed));
    }
  };
  using Actions = TypeList<Brake>;

  Fields parameters() override {
    return {{"threshold", &threshold}, {"energies", &energies}, {"powers", &powers}};
  }
  Role role() const override {
    return {.pushes = true,
            .isIsotropic = true,
            .failure = "the kinetic energy of {atom} is past the end of the table"};
  }
  void check(const Premises& /*premises*/) const override {
    require(threshold > 0, "its threshold must be above 0");
    require(energies.size() >= 2 && energies.size() <= 10'000 && energies.size() == powers.size(),
            "it needs 2 to 10,000 energies, and a power for each");
    require(std::adjacent_find(energies.begin(), energies.end(), std::greater_equal()) ==
                    energies.end() &&
                std::ranges::min(powers) >= 0,
            "its energies must rise, and no power may be negative");
  }

  void push(Step& step) override {
    if (step.phase == Step::Phase::starting) return;  // as in LAMMPS
    std::vector<double> table = energies;
    table.insert(table.end(), powers.begin(), powers.end());
    step.apply(Brake{threshold, static_cast<int>(energies.size())}, table);
  }
};

}  // namespace comd::fixes
