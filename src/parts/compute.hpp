// A compute measures its atoms at a whole step, and changes nothing. The word is LAMMPS's.
#pragma once

#include "domain/run_setup.hpp"
#include "parts/gauges.hpp"
#include "parts/trial_machine.hpp"

namespace comd {

class Compute;

/// What a compute or an edit is given. Its calls throw PartFailed.
class Meter {
 public:
  const RunSetup& setup;
  Gauges& gauges;
  TrialMachine& trials;
  std::span<const OwnedPart> parts;  // that have been added
  std::int64_t step;
  double time;  // fs
  Space space;
  Outline outline;

  const Settings& settings = setup.settings;

  Tape selecting(const Selection& atoms) const { return Tape(settings).add(atoms); }

  template <class Reading>
  void tabulate(const Selection& atoms, const Reading& reading,
                int width = std::tuple_size_v<NumbersOf<Reading>>) {
    gauges.tabulate(Tape(settings).add(atoms, reading).add({}), width, 0);
  }
  /// Returns its histogram.
  template <class Gauge>
  std::vector<std::uint64_t> gauge(const Selection& atoms, const Gauge& gauge,
                                   const Selection& neighbors = {}, int bins = 0) {
    return gauges.tabulate(Tape(settings).add(atoms, gauge).add(neighbors), 1, bins);
  }

  /// One more than the largest id.
  std::uint64_t idLimit();

  /// Of the table.
  Summary summarize(const Selection& atoms, int column);

  template <class Reading>
  NumbersOf<Reading> sum(const Selection& atoms, const Reading& reading) {
    tabulate(atoms, reading);
    NumbersOf<Reading> sums;
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] = summarize(atoms, k).total.value();
    return sums;
  }
};

class Compute : public Part {
 public:
  enum class Form {
    ofEachAtom,  // for frames
    numbers,     // for rows
    table        // such as a profile: its values are row after row
  };
  /// The rest of a compute may depend on those that it names.
  using Others = std::span<const OwnedPart>;

  virtual Form form(Others others) const = 0;
  /// The one column of a plain number has no name.
  virtual Names columns(Others /*others*/) const { return {""}; }

  /// Of each atom: fills the gauges' table.
  virtual void tabulate(Meter& /*meter*/) const {}
  /// Of the other forms. Their mean over time must make sense.
  virtual std::vector<double> sums(Meter& /*meter*/) const { return {}; }
  /// From those, or from their mean.
  virtual std::vector<double> values(std::vector<double> sums, Others /*others*/) const {
    return sums;
  }

  /// Throws InputError if it cannot work with the computes that it names.
  virtual void checkAmong(Others /*others*/) const {}
  /// Once, after that and before its role is asked for.
  virtual void meet(Others /*others*/) {}
  /// Its first step after this one, if it follows the atoms over time.
  virtual std::int64_t nextSample(std::int64_t /*step*/) const { return INT64_MAX; }
  virtual void sample(Meter& /*meter*/) {}
};

/// The compute that another one is made from. Throws InputError if there is none.
const Compute& sourceOf(const OwnedPart& source, Compute::Others others);

class AtomCompute : public Compute {
 public:
  Form form(Others /*others*/) const override { return Form::ofEachAtom; }
};

class NumberCompute : public Compute {
 public:
  Form form(Others /*others*/) const override { return Form::numbers; }
};

/// Throws InputError unless a gauge can see that far, and tell those atoms among its neighbours.
void requireVisible(double radius, const Selection& neighbors, const Premises& premises);

inline constexpr std::int64_t mostBins = 100'000;
inline const Names vectorColumns{"x", "y", "z"};
inline const Names tensorColumns{"xx", "yy", "zz", "xy", "xz", "yz"};

}  // namespace comd
