// Gauges that hold those of a back end to the host. It works out a sample's values again, with
// neighbours from its own search, and adds up a larger sample again, which in a small box is all.
// A difference throws CheckFailure on all ranks.
#pragma once

#include "checks/auditor.hpp"
#include "checks/plain_parts.hpp"
#include "parts/gauges.hpp"

namespace comd {

class GaugeAudit final : public Gauges {
 public:
  GaugeAudit(const RunSetup& setup, AtomProbe& probe, Auditor& auditor, Gauges& audited)
      : setup_(setup), probe_(probe), auditor_(auditor), audited_(audited) {}

  bool isOn = true;

  std::vector<std::uint64_t> tabulate(const Tape& tape, int width, int bins) override;
  void tabulateForces(const Tape& tape) override;
  Summary summarize(const Tape& tape, int column) override;
  std::vector<WideSum> sumInSlices(const Tape& tape, const Slices& slices) override;
  std::vector<AtomValues> values(const Tape& tape) override { return audited_.values(tape); }
  std::vector<AtomRecord> atoms(const Tape& tape) override;
  void remember(int slot, double share) override;
  void mark(const Tape& tape, std::uint32_t bit) override;
  void computeStresses() override { audited_.computeStresses(); }

 private:
  static constexpr double atomsToGauge = 16, atomsToAdd = 2048;  // for each rank

  /// In order of id.
  struct Sighted {
    std::vector<AtomRecord> atoms;
    std::vector<AtomValues> values;
  };

  Draw drawOf(double each, std::uint64_t among) const;
  /// Returns what `work` does with only those atoms.
  auto among(const Draw& some, const auto& work);
  Sighted sight(const Tape& tape, const Draw& some);
  Tape everything() const { return Tape(setup_.settings).add({}); }
  /// Calls `visit(k, atom)` for each, as an action sees it.
  void forEach(std::span<const AtomRecord> atoms,
               const std::function<void(std::size_t, const Atom&)>& visit) const;
  /// Returns the host's histogram.
  std::vector<std::uint64_t> regauge(const Tape& tape, const Sighted& sample, int bins);
  void require(bool agrees, const char* what) const;
  /// `change` must do to a sample what `expected` does.
  void auditChange(const std::function<void()>& change,
                   const std::function<void(const Atom&, const Numbers&)>& expected);

  const RunSetup& setup_;
  AtomProbe& probe_;
  Auditor& auditor_;
  Gauges& audited_;
  int width_ = 0;
};

}  // namespace comd
