// Some of the atoms: those in a region, a group or a list of ids, or of an element, and any union,
// intersection or complement of those. It is a list of terms in postfix order, so that a kernel
// can work it out with a stack of bits. The faces of a region belong to it, as in LAMMPS.
#pragma once

#include <string>
#include <vector>

#include "physics/space.hpp"
#include "support/hash.hpp"

namespace comd {

/// What a selection goes by.
struct Candidate {
  std::uint64_t id;
  std::uint32_t species, groups;
  Vec3 place;
};

/// Atoms drawn by a hash of their ids, so that it does not matter which rank holds them.
struct Draw {
  std::uint64_t key = 0;            // another gives other atoms
  std::uint64_t most = UINT64_MAX;  // of their tickets

  Draw() = default;
  /// About that share of all.
  Draw(double share, std::uint64_t key)
      : key(key), most(share < 1 ? static_cast<std::uint64_t>(share * 0x1p64) : UINT64_MAX) {}

  COMD_INLINE static std::uint64_t ticket(std::uint64_t key, std::uint64_t id) {
    return extendHash(key, id);
  }
  COMD_INLINE bool hasAll() const { return most == UINT64_MAX; }
  COMD_INLINE bool has(std::uint64_t id) const { return hasAll() || ticket(key, id) <= most; }
};

struct Term {
  enum class Kind : std::uint32_t {
    block,      // from `point` to `other`
    prism,      // the cell `other` + `tilt`, with its corner at `point`
    sphere,     // around `point`
    cylinder,   // along `axis` through `point`, from point[axis] to other[axis]
    cone,       // likewise, and its radius goes from `radius` to tilt.x
    ellipsoid,  // around `point`, with the half axes `other`
    plane,      // the side of `point` that the normal `other` points to
    element,
    group,
    ids,     // `count` of the selection's ids, from `number` on
    chance,  // the atoms whose ticket under the key `number` is at most `count`
    both,
    either,
    complement
  };

  Kind kind;
  std::uint16_t axis = 0;
  bool repeats = false;  // a sphere or cylinder has periodic images
  /// Of an element or a group: which of the selection's names; on a tape, the species or the bit.
  std::uint64_t number = 0, count = 0;
  Vec3 point, other, tilt;
  double radius = 0;

  bool operator==(const Term&) const = default;
  bool isShape() const { return kind <= Kind::plane; }

  COMD_INLINE bool holds(const Candidate& atom, const Space& space,
                         const std::uint64_t* ids) const {
    const Vec3 arm = atom.place - point;
    switch (kind) {
      case Kind::block:
        return isBetween(atom.place, point, other);
      case Kind::prism:
        return isBetween(times(inverse(Triangle{other, tilt}), arm), {}, {1, 1, 1});
      case Kind::sphere:
        return isNear(arm, space);
      case Kind::cylinder:
        return atom.place[axis] >= point[axis] && atom.place[axis] <= other[axis] &&
               isNear({axis == 0 ? 0 : arm.x, axis == 1 ? 0 : arm.y, axis == 2 ? 0 : arm.z}, space);
      case Kind::cone: {
        const double along = arm[axis] / (other[axis] - point[axis]);
        const Vec3 across{axis == 0 ? 0 : arm.x, axis == 1 ? 0 : arm.y, axis == 2 ? 0 : arm.z};
        return along >= 0 && along <= 1 && lengthOf(across) <= radius + along * (tilt.x - radius);
      }
      case Kind::ellipsoid: {
        const Vec3 scaled{arm.x / other.x, arm.y / other.y, arm.z / other.z};
        return dot(scaled, scaled) <= 1;
      }
      case Kind::plane:
        return dot(arm, other) >= 0;
      case Kind::element:
        return atom.species == number;
      case Kind::group:
        return (atom.groups & number) != 0;
      case Kind::ids:
        return isAmong(atom.id, ids + number, count);
      default:
        return Draw::ticket(number, atom.id) <= count;
    }
  }

  /// The ids must be in order.
  COMD_INLINE static bool isAmong(std::uint64_t id, const std::uint64_t* ids, std::size_t count) {
    std::size_t first = 0;
    for (std::size_t end = count; first < end;) {
      const std::size_t middle = (first + end) / 2;
      if (ids[middle] < id) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    return first < count && ids[first] == id;
  }

 private:
  COMD_INLINE static bool isBetween(const Vec3& p, const Vec3& low, const Vec3& high) {
    return p.x >= low.x && p.x <= high.x && p.y >= low.y && p.y <= high.y && p.z >= low.z &&
           p.z <= high.z;
  }
  COMD_INLINE bool isNear(Vec3 arm, const Space& space) const {
    if (repeats) arm = space.nearest(arm);
    return lengthOf(arm) <= radius;
  }
};

/// There must be at least one term.
COMD_INLINE bool holds(const Term* terms, std::uint32_t count, const std::uint64_t* ids,
                       const Candidate& atom, const Space& space) {
  std::uint64_t stack = 0;
  for (const Term* term = terms; term < terms + count; ++term) {
    if (term->kind == Term::Kind::complement) {
      stack ^= 1;
    } else if (term->kind == Term::Kind::both) {
      stack = stack >> 1 & (stack | ~1ULL);
    } else if (term->kind == Term::Kind::either) {
      stack = stack >> 1 | (stack & 1);
    } else {
      stack = stack << 1 | (term->holds(atom, space, ids) ? 1 : 0);
    }
  }
  return (stack & 1) != 0;
}

/// Without terms it has all atoms.
struct Selection {
  static constexpr int mostDepth = 64;  // of the stack
  static constexpr double far = 1e30;   // Å, for a side that is open

  std::vector<Term> terms;
  std::vector<std::string> names;
  std::vector<std::uint64_t> ids;

  static Selection block(const Vec3& low, const Vec3& high);
  static Selection group(const std::string& name);
  static Selection element(const std::string& name);
  static Selection withIds(std::vector<std::uint64_t> ids);
  /// About that share of the atoms; another key gives others.
  static Selection byChance(double share, std::uint64_t key);
  /// Across the periodic faces too.
  static Selection near(const Vec3& place, double distance);

  bool operator==(const Selection&) const = default;
  bool hasAll() const { return terms.empty(); }
  bool has(Term::Kind kind) const;
  bool goesByPlace() const;
  /// Whether it is made of shapes alone, so that `contains` applies.
  bool isRegion() const;
  bool contains(const Vec3& place, const Space& space) const;
  /// A brick that holds all of it, which may reach `far`.
  Region bounds() const;
  /// Throws InputError if the terms do not make one selection.
  void requireWellFormed() const;

  friend Selection operator&(Selection one, const Selection& other);
  friend Selection operator|(Selection one, const Selection& other);
  friend Selection operator~(Selection selection);
};

}  // namespace comd
