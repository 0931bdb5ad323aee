// Random numbers that depend on an atom's id and the seed alone, never on which rank or thread
// draws them.
#pragma once

#include <cstdint>

#include "physics/elementary.hpp"
#include "support/hash.hpp"
#include "support/vec3.hpp"

namespace comd {

/// CoMD's generator, which gives the initial velocities and displacements. Seed 0 gives CoMD's.
class ComdStream {
 public:
  static constexpr std::uint32_t velocities = 123;
  static constexpr std::uint32_t displacements = 457;

  COMD_INLINE ComdStream(std::uint64_t id, std::uint32_t stream, std::uint64_t seed) {
    constexpr std::uint32_t knuth = 2654435761U;
    const auto low = static_cast<std::uint32_t>(id);
    state_ = (std::uint64_t{low * knuth} << 32) | ((low + stream) * knuth);
    state_ ^= scramble(id >> 32);  // nothing, for the ids that CoMD can reach
    if (seed != 0) state_ = extendHash(scramble(seed), state_);
    for (int discarded = 0; discarded < 10; ++discarded) uniform();
  }

  COMD_INLINE double uniform() {
    constexpr std::uint64_t modulus = (1ULL << 61) - 1;
    state_ = (state_ * 437799614237992725ULL) % modulus;
    if (state_ == 0) state_ = 1;  // a seed past 2^32 could land on the generator's fixed point
    return static_cast<double>(state_) * (1.0 / static_cast<double>(modulus));
  }

 private:
  std::uint64_t state_;
};

/// A counter-based stream for the thermostat: nothing has to be stored, sent or saved.
class StepStream {
 public:
  /// In place of an id, for what acts on all atoms at once. No atom has these.
  static constexpr std::uint64_t thermostat = 1ULL << 62, barostat = thermostat + 1;

  COMD_INLINE StepStream(std::uint64_t id, std::int64_t step, std::uint64_t noiseKey)
      : key_(extendHash(scramble(id + 1) ^ noiseKey, static_cast<std::uint64_t>(step))) {}

  COMD_INLINE double uniform() {
    return static_cast<double>(extendHash(key_, counter_++) >> 11) * 0x1p-53;
  }

 private:
  std::uint64_t key_;
  std::uint64_t counter_ = 0;
};

/// Marsaglia's polar method. As in CoMD, the second value of each pair is not used.
template <class Stream>
COMD_INLINE double gaussian(Stream& stream) {
  while (true) {
    const double p = 2 * stream.uniform() - 1;
    const double q = 2 * stream.uniform() - 1;
    const double s = p * p + q * q;
    if (s > 0 && s < 1) return q * std::sqrt(-2 * logarithm(s) / s);
  }
}

template <class Stream>
COMD_INLINE Vec3 gaussianVector(Stream stream) {
  Vec3 vector;
  for (int axis = 0; axis < 3; ++axis) vector[axis] = gaussian(stream);
  return vector;
}

/// The sum of the squares of `count` Gaussian numbers. Many take Marsaglia and Tsang's way to a
/// gamma variate.
template <class Stream>
double chiSquared(Stream& stream, double count) {
  if (count < 2) {
    const double x = gaussian(stream);
    return count * x * x;
  }
  const double d = count / 2 - 1.0 / 3;
  while (true) {
    const double x = gaussian(stream);
    const double root = 1 + x / std::sqrt(9 * d);
    const double v = root * root * root;
    const double u = 1 - stream.uniform();
    if (v > 0 && logarithm(u) < x * x / 2 + d * (1 - v + logarithm(v))) return 2 * d * v;
  }
}

/// The factor on a kinetic energy that relaxes it to its canonical distribution (Bussi, Donadio and
/// Parrinello, 2007), over `elapsed` damping times. The target has the temperature `kelvin`.
template <class Stream>
double canonicalGrowth(Stream& stream, double elapsed, double boltzmann, double kelvin,
                       double kinetic, double degrees) {
  const double memory = exponential(-lesser(elapsed, 100.0));
  const double fresh = (1 - memory) * 0.5 * boltzmann * kelvin / kinetic;
  const double along = std::sqrt(memory) + gaussian(stream) * std::sqrt(fresh);
  return along * along + fresh * chiSquared(stream, degrees - 1);
}

/// The place of `index` in the seed's shuffle of 0 to count − 1: a Feistel network over the next
/// even power of two, repeated until it lands in range.
COMD_INLINE std::uint64_t shuffled(std::uint64_t index, std::uint64_t count, std::uint64_t seed) {
  int halfBits = 1;
  while ((count - 1) >> (2 * halfBits) != 0) ++halfBits;
  const std::uint64_t halfMask = (1ULL << halfBits) - 1;
  do {
    for (std::uint64_t round = 1; round <= 6; ++round) {
      const std::uint64_t right = index & halfMask;
      const std::uint64_t mask = extendHash(round + scramble(seed), right);
      index = (right << halfBits) | (((index >> halfBits) ^ mask) & halfMask);
    }
  } while (index >= count);
  return index;
}

}  // namespace comd
