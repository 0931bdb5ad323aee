// What the minimiser does to each atom.
#pragma once

#include "engine/engine.hpp"
#include "engine/row_sweeps.hpp"

namespace comd {

COMD_INLINE Vec3 freeForce(const AtomView& atoms, std::size_t i) {
  return freePart(atoms.totalForce ? atoms.totalForce[i] : atoms.force[i], atoms.heldAxes(i));
}

/// Moves a run of atoms along their directions.
struct Slide {
  Box box;
  double distance;  // Å²/eV

  COMD_INLINE void operator()(const AtomView& atoms, AtomRun run, std::int64_t /*step*/,
                              StepTally& tally) const {
    for (std::size_t i = run.first; i < run.first + run.count; ++i) {
      const Vec3 end = atoms.position[i] + box.snap(toDouble(atoms.direction[i]) * distance);
      atoms.position.set(i, end);
      tally.farthestSquared = greater(tally.farthestSquared, squaredTravel(atoms.listedAt[i], end));
    }
  }
};

/// Adds a run of atoms at rest to a row's totals.
struct MeasureAtRest {
  Box box;

  COMD_INLINE void operator()(const AtomView& atoms, AtomRun run, std::int64_t /*step*/,
                              RowTally& tally) const {
    for (std::size_t i = run.first; i < run.first + run.count; ++i) {
      AtomState atom = atoms.state(i);
      atom.velocity = {};  // as it is in memory, which then need not be read
      addToRow(atoms, i, atom, 0, box, tally);
    }
  }
};

struct FindLargestForce {
  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, Largest& squared) const {
    const Vec3 force = freeForce(atoms, i);
    squared.merge({dot(force, force)});
  }
};

/// The dot products of the force with itself, with the first force and with the direction.
struct Products {
  WideSum itself, first, direction;

  COMD_INLINE void merge(const Products& other) {
    itself += other.itself;
    first += other.first;
    direction += other.direction;
  }
};

/// Forces span more powers of ten than a WideSum does, so the products are taken in a `unit`.
struct AddProducts {
  double unit;

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, Products& sum) const {
    const Vec3 force = freeForce(atoms, i);
    sum.merge({WideSum(dot(force, force) / unit),
               WideSum(dot(force, toDouble(atoms.firstForce[i])) / unit),
               WideSum(dot(force, toDouble(atoms.direction[i])) / unit)});
  }
};

/// The new direction is the force, and a share of the old one.
struct Turn {
  double share;

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, Largest& squared) const {
    const Vec3 force = freeForce(atoms, i);
    const Vec3 direction = share == 0 ? force : force + toDouble(atoms.direction[i]) * share;
    atoms.direction.set(i, toFloat(direction));
    atoms.firstForce.set(i, toFloat(force));
    squared.merge({dot(direction, direction)});
  }
};

}  // namespace comd
