// What a sweep does with a tape for one atom. The kernels and the host's audit both run this.
#pragma once

#include "domain/run_setup.hpp"
#include "parts/tape.hpp"
#include "physics/units.hpp"

namespace comd {

/// What is stored of an atom besides its velocity.
struct Ending {
  bool moves = false;       // its position
  bool keepsForce = false;  // the total, since a row interrupts the steps
  bool reshapes = false;    // the tape has taken it to another box,
  Triangle gradient;        // by this

  static Ending ofStep(const Space& before, const Space& after) {
    return {true, false, before != after,
            displacementGradient(before.box.cell(), after.box.cell())};
  }
  static Ending ofRow(const Settings& settings) {
    return {false, settings.needs.pushes, false, {}};
  }

  COMD_INLINE void store(const Atom& atom) const {
    const AtomView& atoms = atom.columns;
    const std::size_t i = atom.index;
    if (reshapes && atoms.origin)
      atoms.origin.set(i, atoms.origin[i] + times(gradient, atoms.origin[i]));
    atoms.velocity.set(i, atom.velocity);
    if (moves) atoms.position.set(i, atom.position);
    if (keepsForce) atoms.totalForce.set(i, atom.force);
  }
};

inline Surroundings surroundingsIn(const RunSetup& setup, const Space& space) {
  Surroundings around{{}, space};
  for (std::size_t species = 0; species < setup.potential.elements.size(); ++species)
    around.masses[species] = setup.potential.elements[species].mass * units::amu;
  return around;
}

/// The sums of a reading.
template <std::size_t Width>
struct ReadingSums {
  static constexpr double neutral = 0;
  static constexpr std::size_t width = Width;

  std::array<WideSum, Width> sums;
  std::uint64_t outOfRange = 0;

  COMD_INLINE void add(const std::array<double, Width>& numbers) {
    for (std::size_t k = 0; k < Width; ++k) {
      sums[k] += WideSum(numbers[k]);
      outOfRange |= isWithin(numbers[k], WideSum::termLimit) ? 0 : 1;
    }
  }
  COMD_INLINE void merge(const ReadingSums& other) {
    for (std::size_t k = 0; k < Width; ++k) sums[k] += other.sums[k];
    outOfRange |= other.outOfRange;
  }
  COMD_INLINE Numbers value() const {
    Numbers numbers{};
    for (std::size_t k = 0; k < Width; ++k) numbers[k] = outOfRange != 0 ? NAN : sums[k].value();
    return numbers;
  }
};

/// The largest of each of its numbers.
struct ReadingPeaks {
  static constexpr double neutral = -HUGE_VAL;
  static constexpr std::size_t width = 6;

  std::array<double, width> peaks{neutral, neutral, neutral, neutral, neutral, neutral};

  COMD_INLINE void add(const std::array<double, width>& numbers) {
    for (std::size_t k = 0; k < width; ++k) peaks[k] = greater(peaks[k], numbers[k]);
  }
  COMD_INLINE void merge(const ReadingPeaks& other) { add(other.peaks); }
  Numbers value() const {
    Numbers numbers{};
    std::copy(peaks.begin(), peaks.end(), numbers.begin());
    return numbers;
  }
};

/// Plays a tape on a copy of one atom, and adds what it reads to `total`.
template <class Actions, bool HasTerms, class Total>
COMD_INLINE void readAtom(const TapeView& tape, const AtomView& atoms, std::size_t i,
                          const Surroundings& around, Total& total) {
  Books none;
  std::array<Push, Push::most> pushes;
  Atom atom(atoms, i, around, none, pushes.data());
  std::array<double, Total::width> numbers;
  for (double& number : numbers) number = Total::neutral;
  total.add(play<Actions, HasTerms>(tape, atom, numbers));
}

}  // namespace comd
