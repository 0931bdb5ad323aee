// What the minimiser does to each atom. An atom at rest has no use for its velocity, so each
// component holds two floats in its place, and they migrate and are saved as a velocity would be:
//
//   | the search direction | the force at the start of the line |
#pragma once

#include "engine/atom_reader.hpp"
#include "engine/integrator.hpp"

namespace comd {

struct Heading {
  Vec3 direction, firstForce;

  COMD_INLINE static Heading of(const AtomView& atoms, std::size_t i) {
    Heading heading;
    for (int axis = 0; axis < 3; ++axis) {
      const std::uint64_t bits = bitsOf(atoms.velocity[i][axis]);
      heading.direction[axis] = floatFromBits(static_cast<std::uint32_t>(bits >> 32));
      heading.firstForce[axis] = floatFromBits(static_cast<std::uint32_t>(bits));
    }
    return heading;
  }
  COMD_INLINE void store(const AtomView& atoms, std::size_t i) const {
    Vec3 packed;
    for (int axis = 0; axis < 3; ++axis) {
      packed[axis] = bitCast<double>(std::uint64_t{bitsOf(toFloat(direction)[axis])} << 32 |
                                     bitsOf(toFloat(firstForce)[axis]));
    }
    atoms.velocity.set(i, packed);
  }
};

COMD_INLINE Vec3 freeForce(const AtomView& atoms, std::size_t i) {
  return freePart(atoms.force[i], atoms.heldAxes(i));
}

/// Moves a run of atoms along their directions.
struct Slide {
  Box box;
  double distance;  // Å²/eV

  COMD_INLINE void operator()(const AtomView& atoms, AtomRun run, std::int64_t /*step*/,
                              StepTally& tally) const {
    for (std::size_t i = run.first; i < run.first + run.count; ++i) {
      const Vec3 end = atoms.position[i] + box.snap(Heading::of(atoms, i).direction * distance);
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
      atom.velocity = {};
      addToRow(atoms, i, atom, 0, box, tally);
    }
  }
};

struct FindLargestForce {
  AtomView atoms;

  COMD_INLINE void operator()(std::size_t i, Largest& squared) const {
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
  AtomView atoms;
  double unit;

  COMD_INLINE void operator()(std::size_t i, Products& sum) const {
    const Vec3 force = freeForce(atoms, i);
    const Heading heading = Heading::of(atoms, i);
    sum.merge({WideSum(dot(force, force) / unit), WideSum(dot(force, heading.firstForce) / unit),
               WideSum(dot(force, heading.direction) / unit)});
  }
};

/// The new direction is the force, and a share of the old one.
struct Turn {
  AtomView atoms;
  double share;

  COMD_INLINE void operator()(std::size_t i, Largest& squared) const {
    const Vec3 force = freeForce(atoms, i);
    const Vec3 direction = share == 0 ? force : force + Heading::of(atoms, i).direction * share;
    Heading{direction, force}.store(atoms, i);
    squared.merge({dot(direction, direction)});
  }
};

}  // namespace comd
