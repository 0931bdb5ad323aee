// Changes to the atoms of a stage that keeps those of the stage before. Each fills in the System's
// initial state, with the checksum that the back end must then find. All ranks call these together,
// and on bad input all throw InputError.
#pragma once

#include "checks/auditor.hpp"
#include "engine/dynamics.hpp"
#include "parts/edit.hpp"
#include "setup/system.hpp"

namespace comd {

class AtomEditor {
 public:
  /// `initial` is that of the stage before.
  AtomEditor(System& system, const InitialState& initial, Dynamics& dynamics,
             const Communicator& ranks);

  /// Each rank has its share of `added`. Returns the id of the first; the others follow it.
  std::uint64_t add(Structure added, Auditor& auditor);
  void remove(std::vector<std::uint64_t> ids);
  void setElement(std::vector<std::uint64_t> ids, const std::string& element);
  /// The atoms follow it, and their velocities and held axes turn with it.
  void setCell(const std::array<Vec3, 3>& edges);
  /// What an edit has decided. Returns the id of the first new atom.
  std::uint64_t turnOver(const Turnover& turnover, Auditor& auditor);
  /// The fixes or a minimisation must start anew.
  void disturb();
  /// Counts the atoms that the initial state's layers will hold.
  void freeze();

 private:
  /// Their ids count from 0, and then from `leastId` or the first that is free, which it returns.
  std::uint64_t admit(std::vector<AtomState> atoms, std::uint64_t leastId, Auditor& auditor);
  /// Returns this rank's share of them.
  std::vector<AtomState> takeOut(std::vector<std::uint64_t> ids);
  void putIn(std::vector<AtomState> atoms);
  void count(const std::vector<AtomState>& atoms, int sign);

  System& system_;
  InitialState& initial_ = system_.initial;
  Dynamics& dynamics_;
  const Communicator& ranks_;
};

}  // namespace comd
