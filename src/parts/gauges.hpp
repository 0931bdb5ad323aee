// What computes and edits are built on: a table with some numbers for each atom, in the back end's
// memory, and exact sums over it. A reading fills it, or a gauge, which also sees the neighbours:
//
//   double operator()(const Atom& atom, const auto& neighbors) const
//     neighbors.within(radius, visit)   calls visit(separation) for each, in no particular order
//     neighbors.count(bin)              adds one to a histogram that all atoms share
//
// The radius may be the potential's cutoff at most. A gauge that counts returns how often it has.
#pragma once

#include "parallel/communicator.hpp"
#include "parts/part.hpp"

namespace comd {

/// Of one column of the table, over some atoms.
struct Summary {
  std::uint64_t count = 0;
  WideSum total;
  double least = HUGE_VAL, most = -HUGE_VAL;
  std::uint64_t outOfRange = 0;

  COMD_INLINE void add(double value) {
    merge({1, WideSum(value), value, value, isWithin(value, WideSum::termLimit) ? 0U : 1U});
  }
  COMD_INLINE void merge(const Summary& other) {
    count += other.count;
    total += other.total;
    least = lesser(least, other.least);
    most = greater(most, other.most);
    outOfRange += other.outOfRange;
  }
  bool operator==(const Summary&) const = default;
};

/// Equal slices of the box across one of its edges.
struct Slices {
  int axis, count;
  Vec3 corner;
  Triangle toFractions;

  /// An atom beyond an open face counts for the outermost.
  COMD_INLINE int of(const Vec3& place) const {
    const double slice = times(toFractions, place - corner)[axis] * count;
    return static_cast<int>(lesser(greater(slice, 0.0), count - 1.0));
  }
};

struct AtomValues {
  std::uint64_t id;
  Numbers values;
};

/// All ranks make every call together, at a measured step. Each call's atoms are those that the
/// first entry of its tape selects.
class Gauges {
 public:
  virtual ~Gauges() = default;

  Draw draw;  // an audit narrows the calls to these atoms

  /// Fills `width` columns by the first entry's action, with zeros for other atoms. Only those that
  /// the second entry selects are neighbours. Returns the histogram.
  virtual std::vector<std::uint64_t> tabulate(const Tape& tape, int width, int bins) = 0;
  /// Likewise with three columns: the force on an atom from those neighbours.
  virtual void tabulateForces(const Tape& tape) = 0;

  virtual Summary summarize(const Tape& tape, int column) = 0;
  /// For each slice: the count of atoms, and the sum of each column.
  virtual std::vector<WideSum> sumInSlices(const Tape& tape, const Slices& slices) = 0;
  /// This rank's.
  virtual std::vector<AtomValues> values(const Tape& tape) = 0;
  virtual std::vector<AtomRecord> atoms(const Tape& tape) = 0;

  /// For all atoms, from that slot on: memory ← (1 − share)·memory + share·table.
  virtual void remember(int slot, double share) = 0;
  /// Makes them the group with that bit.
  virtual void mark(const Tape& tape, std::uint32_t bit) = 0;
  /// Gives each atom its stress, for this step.
  virtual void computeStresses() = 0;
};

/// Element by element.
std::vector<WideSum> sumOverRanks(std::vector<WideSum> sums, const Communicator& ranks);

/// Whether an entry's action is a gauge, and not a reading.
bool seesNeighbors(const Entry& entry);

/// Works out an entry's reading or gauge for one atom.
template <class Actions, class Neighbors>
COMD_INLINE Numbers gauge(const Entry& entry, const Atom& atom, const Neighbors& neighbors) {
  Numbers numbers{};
  Actions::visit(entry.action, &entry + 1, [&](const auto& action) {
    using Action = std::remove_cvref_t<decltype(action)>;
    if constexpr (IsReading<Action>) {
      const auto found = action(atom);
      for (std::size_t k = 0; k < found.size(); ++k) numbers[k] = found[k];
    } else if constexpr (std::is_invocable_v<Action, const Atom&, const Neighbors&>) {
      numbers[0] = action(atom, neighbors);
    }
  });
  return numbers;
}

/// What `Gauges::remember` does to one atom.
COMD_INLINE void rememberValues(const AtomView& atoms, std::size_t i, const double* values,
                                int width, int slot, double share) {
  for (int k = 0; k < width; ++k) {
    double& kept = atoms.memory(slot + k / 3).along(k % 3)[i];
    kept = share == 1 ? values[k] : kept + (values[k] - kept) * share;
  }
}

}  // namespace comd
