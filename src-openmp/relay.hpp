// Cuts a pass's `terms` in two, so that one loop can work out the potential and a later one the
// terms. Both loops call `terms`, and the compiler drops the half whose results go unused.
#pragma once

#include "physics/passes.hpp"

namespace comd::openmp::COMD_SIMD {

/// A potential that is given a relay in place of a table reader, and leaves it to the relay
/// whether to run a formula. Unless told, GCC calls the longest ones instead of inlining them.
template <class Potential>
struct Relayed : Potential {
  template <class N, class Relay>
  COMD_INLINE N density(const Radial<N>& r, N giver, N taker, Relay& relay) const {
    const Potential& plain = *this;
    return relay([&](auto& reader) __attribute__((always_inline)) {
      return plain.density(r, giver, taker, reader);
    });
  }
  template <class N, class Relay>
  COMD_INLINE N energy(const Radial<N>& r, const Pair<N>& pair, Relay& relay) const {
    const Potential& plain = *this;
    return relay([&](auto& reader)
                     __attribute__((always_inline)) { return plain.energy(r, pair, reader); });
  }
  template <class N, class Relay>
  COMD_INLINE N force(const Radial<N>& r, const Pair<N>& pair, Relay& relay) const {
    const Potential& plain = *this;
    return relay([&](auto& reader)
                     __attribute__((always_inline)) { return plain.force(r, pair, reader); });
  }
};

/// The same pass, with its potential relayed.
template <template <class, bool> class Pass, class Potential, bool Measure>
COMD_INLINE auto relayed(const Pass<Potential, Measure>& pass) {
  return Pass<Relayed<Potential>, Measure>{{pass.potential}, pass.ranges};
}
template <class Potential>
COMD_INLINE auto relayed(const StressPass<Potential>& pass) {
  return StressPass<Relayed<Potential>>{{pass.potential}, pass.ranges};
}

/// No pass runs more formulas for a pair, nor makes more look-ups.
inline constexpr int mostFormulas = 3;

/// The first half of a relayed pass's `terms`: it runs the formulas, and leaves their values from
/// `next` on.
template <class Pass, class N, class Reader>
COMD_INLINE void record(const Pass& pass, const Pair<N>& pair, const Radial<N>& r, Reader& reader,
                        N*& next) {
  auto relay = [&](const auto& formula) __attribute__((always_inline)) {
    return *next++ = formula(reader);
  };
  pass.terms(pair, r, MaskOf<N>{}, relay);
}

/// The second half: it forms the terms from their values.
template <class Pass, class N>
COMD_INLINE auto replay(const Pass& pass, const Pair<N>& pair, const N*& next) {
  auto relay = [&](const auto& /*formula*/) { return *next++; };
  return pass.terms(pair, Radial<N>{}, pair.squared <= N(pass.potential.cutoffSquared), relay);
}

}  // namespace comd::openmp::COMD_SIMD
