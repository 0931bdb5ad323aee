// A part is what is added to a simulation, and removed again. There are three kinds, each with a
// folder in which every header defines one: fixes act on the atoms in each step (fix.hpp), computes
// measure them (compute.hpp), and edits add, remove or change some (edit.hpp).
#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "parts/actions.hpp"
#include "physics/exact_sums.hpp"
#include "physics/schedule.hpp"
#include "support/errors.hpp"

namespace comd {

class Part;

/// A part that is copied with its owner.
class OwnedPart {
 public:
  OwnedPart() = default;
  explicit OwnedPart(std::unique_ptr<Part> part);
  OwnedPart(const OwnedPart& other);
  OwnedPart& operator=(const OwnedPart& other);
  ~OwnedPart();
  bool operator==(const OwnedPart& other) const { return part_ == other.part_; }
  Part* get() const { return part_.get(); }
  Part* operator->() const { return get(); }

 private:
  std::unique_ptr<Part> part_;
};

template <class... Types>
using PointerToAny = std::variant<Types*...>;

/// A member of a part, under its name in Python and in checkpoints.
struct Field {
  const char* name;
  PointerToAny<bool, std::int64_t, double, std::string, Vec3, Axes, Triangle, WideSum, Names,
               ByElement, std::vector<double>, std::optional<double>, std::optional<Vec3>, Schedule,
               MaybeSchedule, Triple<MaybeSchedule>, TriangleOf<MaybeSchedule>, Selection,
               std::optional<Selection>, OwnedPart>
      value;
};

struct Fields : std::vector<Field> {
  using vector::vector;
  friend Fields operator+(Fields one, const Fields& other) {
    one.insert(one.end(), other.begin(), other.end());
    return one;
  }
};

/// What a part does and needs.
struct Role {
  bool integrates = false;         // it moves its atoms by their forces
  bool carries = false;            // it moves them as it likes
  bool changesVelocities = false;  // other than by a kick
  bool shifts = false;             // it moves them without a velocity
  bool pushes = false;             // it adds an outside force
  bool hasEnergy = false;          // which is the gradient of one
  bool minimizes = false;          // it acts in a minimisation too
  bool limitsMoves = false;        // so atoms may be very close
  bool setsTimeStep = false;
  TriangleOf<bool> reshapes;  // the components of the box that it changes
  enum class Virial { none, trace, tensor } reads = Virial::none;  // at every step
  bool isIsotropic = false;       // it names no axis and no place, so the cell may be turned
  bool unwraps = false;           // it needs unwrapped places
  bool anchors = false;           // its memory is each atom's unwrapped place when it was added
  bool movesAnchors = false;      // so no other part can share them
  int memories = 0;               // further vectors that it keeps with each atom
  Names brings;                   // elements that it may add atoms of
  const char* failure = nullptr;  // of an atom that it cannot act on; it has "{atom}"
};

/// What a part is checked against before it acts.
struct Premises {
  const Settings& settings;
  const Box& box;
  double cutoff;  // of the potential, Å
};

/// A column of a row.
struct Figure {
  std::string name;
  double value;
  bool isWhole = false;

  static Figure count(std::string name, std::int64_t count) {
    return {std::move(name), static_cast<double>(count), true};
  }
  bool operator==(const Figure&) const = default;
};
using Reported = std::vector<Figure>;

/// A part cannot go on. Every rank throws it alike.
struct PartFailed : std::runtime_error {
  /// If there is an atom, `reason` has "{atom}" where its name goes.
  explicit PartFailed(const std::string& reason, std::optional<std::uint64_t> atom = {})
      : std::runtime_error(reason), atom(atom) {}

  std::optional<std::uint64_t> atom;  // its id
};

class Part {
 public:
  using Actions = TypeList<>;  // those that it defines

  std::string name;  // which its columns start with
  Selection atoms;

  // The rest is set by the simulation.
  std::int64_t firstStep = 0;
  double firstTime = 0;       // fs
  std::int64_t memory = -1;   // the first of its slots
  bool isAnchorFresh = true;  // the atoms have not been moved by hand since it was added
  /// Of a fix, at the last row.
  struct Account {
    WideSum booked;    // eV
    double ahead = 0;  // see Kick
    Vec3 force;        // that it exerts, eV/Å
    Vec3 met;          // the force on its atoms before it acts
    double energy = 0;
    double work() const { return booked.value() - ahead; }
  } account;

  Part() = default;
  Part(const Part&) = default;
  Part& operator=(const Part&) = default;
  virtual ~Part() = default;
  virtual const char* kind() const = 0;
  virtual std::unique_ptr<Part> clone() const = 0;

  /// What it is given.
  virtual Fields parameters() { return {}; }
  /// What it changes as it goes.
  virtual Fields state() { return {}; }
  virtual Role role() const { return {}; }
  /// Throws InputError, by `require`.
  virtual void check(const Premises& /*premises*/) const {}
  virtual Reported report() const { return {}; }

  // Those two lists, with the members that all parts have.
  Fields allParameters();
  Fields allState();
  bool hasParametersOf(const Part& other) const;
  void takeStateOf(const Part& other);
  /// Such as "the indenter 'tip'".
  std::string label() const;
  /// A flag stands for it: see setup/implied_parts.hpp.
  bool isImplied() const { return name.starts_with("--"); }
  /// Of its columns.
  std::string stem() const { return name == "--swap" ? "swap" : name; }
  /// For random numbers of its own.
  std::uint64_t noiseKey(const Settings& settings) const {
    return settings.noiseKey() ^ hashOfBytes(name);
  }

 protected:
  static void require(bool holds, const std::string& otherwise) {
    if (!holds) throw InputError(otherwise);
  }
  [[noreturn]] void fail(const std::string& reason) const {
    throw PartFailed(label() + ": " + reason);
  }
};

/// Completes a part `Self`, which has a constant `key`.
template <class Self, class Base>
class PartOf : public Base {
 public:
  const char* kind() const final { return Self::key; }
  std::unique_ptr<Part> clone() const final {
    return std::make_unique<Self>(static_cast<const Self&>(*this));
  }
};

/// Calls `visit` for a part, after those inside it.
void forEachWithin(Part& part, const std::function<void(Part&)>& visit);

/// What the parts need of a stage of that kind.
PartNeeds needsOf(const Parts& parts, bool minimizes);

/// In eV/K. LAMMPS's is older than CoMD's, and larger by a millionth.
inline double boltzmannOf(const Settings& settings) {
  return settings.convention == Convention::lammps ? units::lammpsBoltzmann : units::boltzmann;
}

/// The first multiple after `step`, which may be −1.
inline std::int64_t nextMultiple(std::int64_t step, std::int64_t every) {
  return (step + every) / every * every;
}

/// Throws InputError unless it is in use.
std::uint32_t speciesNamed(const std::string& element, const Settings& settings);
/// Likewise, and unless each comes once.
void requireElements(const Names& elements, const Settings& settings);
/// For columns, which go into CSV, JSON and YAML as they are. Names that come out alike are
/// numbered.
Names plainNames(const Names& elements);

/// Throws InputError unless there are some, and the box is open at each.
void requireOpenFaces(const Axes& low, const Axes& high, const Box& box);

/// 0, 1 or 2 for "x", "y" or "z", and else -1.
inline int axisNamed(const std::string& name) {
  return name.size() == 1 && name[0] >= 'x' && name[0] <= 'z' ? name[0] - 'x' : -1;
}

/// Each value that a part follows, with the name of its field.
void forEachSchedule(Part& part,
                     const std::function<void(std::string_view, const Schedule&)>& visit);

}  // namespace comd
