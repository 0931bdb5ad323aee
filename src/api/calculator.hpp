// Energies, forces and stresses of atoms that the caller moves, on one rank. It keeps its tables
// and lists from call to call, and its results do not depend on the calls before.
#pragma once

#include "api/on_card.hpp"
#include "checks/auditor.hpp"

#include "setup/placement.hpp"

namespace comd {

/// On bad input it throws InputError. After a CheckFailure it is of no further use.
class Calculator {
 public:
  /// In ASE's units and signs, along the axes of the caller's cell, and by id.
  struct Results {
    double energy = 0;
    std::vector<double> energies;
    std::vector<Vec3> forces;
    std::array<double, 6> stress{};
    std::vector<std::array<double, 6>> stresses;
    bool pastTable = false;  // a density has been, at this call or an earlier one
  };

  /// The ids of the atoms must count from 0.
  Calculator(Config config, std::shared_ptr<const Structure> atoms, const Caller& caller,
             const Communicator& rank);
  ~Calculator();
  Calculator(const Calculator&) = delete;
  Calculator& operator=(const Calculator&) = delete;

  const System& system() const { return system_; }
  /// Computes as many atoms in other places and another cell, with the same elements in the same
  /// order of first appearance. Returns false, and does nothing, if that takes a new calculator.
  bool moveTo(const Structure& atoms);
  Results results(bool withStress);

 private:
  Config config_;
  System system_;
  std::optional<OnCard> onCard_{std::in_place};  // while the members below are made and destroyed
  Placement placement_;
  RunSetup setup_;
  std::unique_ptr<Dynamics> dynamics_;
  Auditor auditor_;
  Names elements_;               // in order of first appearance
  std::vector<Vec3> positions_;  // what the atoms were last given, by id
  std::vector<std::uint8_t> species_;
};

}  // namespace comd
