// Sums that do not depend on their order. Each term is rounded to a fixed grid on its own, and the
// rounded terms are added as integers. List order, half or full lists, threads and ranks then
// cannot change a result.
#pragma once

#include <cstdint>

#include "physics/numbers.hpp"
#include "support/triangle.hpp"

namespace comd {

/// The grid for one of an atom's sums over its neighbours. Sums are wrapping unsigned words, so a
/// partial sum may go anywhere: only the terms and the total have a range.
///
/// In double a term may fill ±range, which is 2^51 grid steps, and 4,096 such terms cannot wrap
/// the 64-bit word. In float the whole 32-bit word spans ±range.
template <class Real>
class FixedPoint {
 public:
  using Word = WordOf<Real>;

  FixedPoint() = default;
  /// `range` is a power of two. Every term is multiplied by `termUnit`, another one.
  explicit FixedPoint(double range, double termUnit = 1)
      : step_(range * (isDouble<Real> ? 0x1p-51 : 0x1p-31)),
        rounder_(static_cast<Real>(isDouble<Real> ? 3 * range / termUnit : termUnit / step_)),
        termLimit_(static_cast<Real>(isDouble<Real> ? range : range / 8)),
        perRange_(static_cast<Real>(termUnit / range)) {}

  /// a·b on the grid. Ties go to even, so the opposite term gives the opposite word.
  template <class N>
  COMD_INLINE WordOf<N> product(N a, N b) const {
    if constexpr (isDouble<Real>) {
      return stepsOf(mulAdd(a, b, N(rounder_)));
    } else {
      return nearestWord((a * N(rounder_)) * b);
    }
  }
  template <class N>
  COMD_INLINE WordOf<N> term(N a) const {
    if constexpr (isDouble<Real>) {
      return stepsOf(a + N(rounder_));
    } else {
      return nearestWord(a * N(rounder_));
    }
  }

  /// What each term has just had taken off. A kernel can add it back, which cancels that step,
  /// and take it off once for all terms.
  COMD_INLINE Word bias() const { return isDouble<Real> ? bitsOf(rounder_) : 0; }

  /// Whole steps in a positive amount that is in range.
  Word stepsIn(double amount) const { return static_cast<Word>(amount / step_); }

  /// The steps that are nearest to a value in range, in 64 bits.
  COMD_INLINE std::uint64_t nearest(double amount) const {
    constexpr double largest = 0x1p62;
    return static_cast<std::int64_t>(isWithin(amount / step_, largest) ? std::rint(amount / step_)
                                                                       : 0);
  }

  COMD_INLINE Real termLimit() const { return termLimit_; }
  double step() const { return step_; }

  /// How much of the range a term would fill.
  template <class N>
  COMD_INLINE N shareOf(N a) const {
    return magnitude(a) * N(perRange_);
  }
  /// Whether a density or energy converts to double exactly and, in float, is far from having
  /// wrapped. The integrator checks forces.
  COMD_INLINE static bool holds(Word total) {
    constexpr Word limit = isDouble<Real> ? Word(1ULL << 53) : Word(3U << 29);
    return Word(total + limit) <= Word(2 * limit);
  }
  COMD_INLINE double value(Word total) const {
    return static_cast<double>(static_cast<std::make_signed_t<Word>>(total)) * step_;
  }

 private:
  /// Of a term that has had the rounder added.
  template <class N>
  COMD_INLINE WordOf<N> stepsOf(N rounded) const {
#ifdef __CUDA_ARCH__
    // The rounder's low word is zero, which the compiler cannot know.
    return bitsOf(
        __hiloint2double(highWord(rounded) - highWord(rounder_), __double2loint(rounded)));
#else
    return bitsOf(rounded) - bitsOf(N(rounder_));
#endif
  }

  double step_ = 0;
  /// In double, the number whose last place is one step; in float, the steps in one unit.
  Real rounder_ = 0;
  Real termLimit_ = 0;
  Real perRange_ = 0;
};

/// A 32-bit sum of terms that are each in range can still wrap round to a value that looks sound.
/// This is one more sum, of the largest share of its range that any of a pair's terms fills. While
/// the shares add up to less than a whole, none of the atom's sums can have wrapped.
struct WrapGuard {
  static constexpr std::uint32_t whole = 1U << 20;  // so that a full list cannot wrap this sum

  template <class N>
  COMD_INLINE static WordOf<N> term(N share) {
    return nearestWord(lesser(share, N(1)) * N(whole));
  }
  COMD_INLINE static bool holds(std::uint32_t total) { return total < whole - whole / 256; }
};

/// The ranges of an atom's sums. Hard collisions need wide ones, which have a coarser grid and so
/// give other bits.
template <class Real>
struct Ranges {
  bool wide = false;

  double force() const { return scaled(0x1p15, 0x1p11, 0x1p11); }  // eV/Å
  /// Of a component of the force on an atom. In float, that is far from having wrapped.
  double strongestForce() const { return force() * (isDouble<Real> ? 1 : 0.5); }
  double energy() const { return scaled(0x1p11, 0x1p9, 0x1p7); }  // eV
  /// In eV. No cutoff reaches 32 Å, and the largest forces act over far less than 1 Å.
  double virial() const { return scaled(0x1p20, 0x1p16, 0x1p2); }
  /// In eV. In float it is finer than the virial's, so that a box can relax.
  double stress() const { return scaled(0x1p20, 0x1p12, 0x1p6); }
  /// The usual range comes from the potential.
  double density(double usual) const { return usual * scaled(1, 1, 0x1p5); }

 private:
  double scaled(double inDouble, double inFloat, double floatWidening) const {
    return isDouble<Real> ? inDouble * (wide ? 0x1p10 : 1) : inFloat * (wide ? floatWidening : 1);
  }
};

/// The atoms' sums of the shares that site energies hand out (see site_passes.hpp), ghosts
/// included. There is an array for each component.
struct ShareSums {
  std::uint64_t* words = nullptr;
  std::size_t atoms = 0;

  COMD_INLINE std::uint64_t& at(int component, std::size_t i) const {
    return words[component * atoms + i];
  }
  /// In float the shares have 32 bits.
  template <class Word>
  COMD_INLINE static std::uint64_t widened(Word word) {
    return static_cast<std::int64_t>(static_cast<std::make_signed_t<Word>>(word));
  }
};

/// A sum over atoms, on a grid of 2^-52. It holds 2^40 terms of up to 2^34 each.
class WideSum {
 public:
  static constexpr double termLimit = 0x1p34;

  WideSum() = default;
  /// A term out of range counts as 0; the caller reports it.
  COMD_INLINE explicit WideSum(double term) {
    if (!(magnitude(term) <= termLimit)) return;
    const auto whole = static_cast<std::int64_t>(term);
    const auto fraction = static_cast<std::int64_t>((term - static_cast<double>(whole)) * 0x1p52);
    store(static_cast<Integer>(whole) * (Integer(1) << 52) + fraction);
  }

  bool operator==(const WideSum&) const = default;

  COMD_INLINE WideSum& operator+=(const WideSum& other) {
    store(load() + other.load());
    return *this;
  }
  /// The same, to a sum that other threads add to at once. `Atomic::add` returns what was there.
  template <class Atomic>
  COMD_INLINE void addTo(WideSum& shared) const {
    if (low_ == 0 && high_ == 0) return;
    const bool carry = Atomic::add(shared.low_, low_) > ~low_;
    Atomic::add(reinterpret_cast<std::uint64_t&>(shared.high_), high_ + (carry ? 1 : 0));
  }
  COMD_INLINE double value() const { return static_cast<double>(load()) * 0x1p-52; }

 private:
  // Kept as two words, since MPI promises no 16-byte alignment for its copies.
  using Integer = __int128;
  COMD_INLINE Integer load() const {
    return static_cast<Integer>(high_) * (Integer(1) << 64) + low_;
  }
  COMD_INLINE void store(Integer sum) {
    low_ = static_cast<std::uint64_t>(sum);
    high_ = static_cast<std::int64_t>(sum >> 64);
  }

  std::uint64_t low_ = 0;
  std::int64_t high_ = 0;
};

struct TensorSum {
  TriangleOf<WideSum> sums;

  COMD_INLINE void add(const Triangle& term) {
    for (int k = 0; k < componentCount; ++k) sums[k] += WideSum(term[k]);
  }
  COMD_INLINE void merge(const TensorSum& other) {
    for (int k = 0; k < componentCount; ++k) sums[k] += other.sums[k];
  }
  Triangle value() const {
    Triangle total;
    for (int k = 0; k < componentCount; ++k) total[k] = sums[k].value();
    return total;
  }
};

}  // namespace comd
