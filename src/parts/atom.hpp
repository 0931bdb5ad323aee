// One atom as an action sees it. Its position, velocity and force are copies, which the actions of
// a tape change in turn.
#pragma once

#include "physics/atoms.hpp"
#include "physics/space.hpp"
#include "physics/unwrapping.hpp"
#include "support/atomics.hpp"

namespace comd {

/// What is the same for all atoms.
struct Surroundings {
  BySpecies<double> masses;  // eV·fs²/Å²
  Space space;
};

/// The work that the fixes do, in whole quanta so that the order of its terms cannot matter. Each
/// fix has an account, of three lines, and each line is spread over slots to spare the atomics.
struct Books {
  enum Line { done, ahead, failures, linesPerAccount };
  static constexpr int slots = 512;
  static constexpr double quantum = 0x1p-32;  // eV

  std::uint64_t* slot = nullptr;  // this thread's in the first line; null if nothing is booked
  int line = 0;
  std::int64_t pending = 0;

  COMD_INLINE void add(int account, Line kind, double amount) {
    if (slot == nullptr) return;
    if (account * linesPerAccount + kind != line) post();
    line = account * linesPerAccount + kind;
    if (isWithin(amount, 0x1p30)) pending += static_cast<std::int64_t>(std::rint(amount / quantum));
  }
  COMD_INLINE void post() {
    if (pending != 0) AtomicSum::add(slot[line * slots], pending);
    pending = 0;
  }
};

/// An outside force on one atom.
struct Push {
  static constexpr int most = 16;

  double x, y, z;  // eV/Å; not a Vec3, so that an array of them starts unwritten
  double energy;   // eV
  int account;

  COMD_INLINE Vec3 force() const { return {x, y, z}; }
};

struct Atom {
  const AtomView& columns;  // for any of its other columns,
  std::size_t index;        // at this place
  const Space* space;
  Books& books;
  Push* pushes;  // room for those of this step

  Vec3 position = columns.position[index];
  Vec3 velocity = columns.velocity[index];  // Å/fs
  Vec3 pairForce = columns.force[index];    // eV/Å
  Vec3 force = pairForce;                   // with the outside forces so far
  Vec3 moved;                               // by this tape, Å
  std::uint32_t species = columns.species[index];
  std::uint32_t held = columns.heldAxes(index);
  double mass;  // eV·fs²/Å²
  int pushCount = 0;
  int account = 0;  // of the fix whose action this is
  bool hasJumped = false, isBeyondFix = false;

  COMD_INLINE Atom(const AtomView& columns, std::size_t index, const Surroundings& around,
                   Books& books, Push* pushes)
      : columns(columns),
        index(index),
        space(&around.space),
        books(books),
        pushes(pushes),
        mass(around.masses[species]) {}

  COMD_INLINE std::uint64_t id() const { return columns.id[index]; }
  /// Inside the box.
  COMD_INLINE Vec3 place() const { return space->placeOf(position); }
  /// As if it had crossed no face. The part must say that it `unwraps`.
  COMD_INLINE Vec3 unwrapped() const {
    return unwrappedPosition({.position = position, .image = columns.image[index]}, space->box) +
           space->corner;
  }
  COMD_INLINE Vec3 memory(int slot) const { return columns.memory(slot)[index]; }
  COMD_INLINE double kineticEnergy() const { return 0.5 * mass * dot(velocity, velocity); }

  /// In eV, on the atom.
  COMD_INLINE void book(double work) { books.add(account, Books::done, work); }

  /// Books the change of its kinetic energy.
  COMD_INLINE void setVelocity(const Vec3& other) {
    const double before = kineticEnergy();
    velocity = freePart(other, held);
    book(kineticEnergy() - before);
  }

  /// Adds an outside force. The kicks book its work.
  COMD_INLINE void push(const Vec3& more, double energy = 0) {
    force = force + more;
    if (pushCount < Push::most) pushes[pushCount++] = {more.x, more.y, more.z, energy, account};
  }

  /// As `push` does, but the total is then exactly this.
  COMD_INLINE void setForce(const Vec3& total, double energy = 0) {
    push(total - force, energy);
    force = total;
  }

  /// Unless that is longer than `most`, which fails the run.
  COMD_INLINE void move(Vec3 by, double most = longestMove) {
    by = freePart(by, held);
    if (!(dot(by, by) <= most * most)) {
      hasJumped = true;
      return;
    }
    const Box& box = space->box;
    by = {box.snapMove(by.x), box.snapMove(by.y), box.snapMove(by.z)};
    position = position + by;
    moved = moved + by;
  }

  /// A move that its velocity does not account for. It books the work against the pairs' force.
  COMD_INLINE void shift(const Vec3& by) {
    constexpr double longestShift = 2000;  // Å: see Box::snapMove
    move(by, longestShift);
    book(-dot(pairForce, freePart(by, held)));
  }

  /// Ends the run, with the reason that the fix's role gives.
  COMD_INLINE void fail() {
    isBeyondFix = true;
    books.add(account, Books::failures, Books::quantum);
  }
};

}  // namespace comd
