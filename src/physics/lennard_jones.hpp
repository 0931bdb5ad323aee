// φ(r) = 4ε((σ/r)¹² − (σ/r)⁶), with CoMD's parameters for copper. The energy is shifted to zero
// at the cutoff; the force is not.
#pragma once

#include "physics/element.hpp"
#include "physics/pair.hpp"
#include "physics/tables.hpp"

namespace comd {

struct LennardJonesCopper {
  static constexpr const char* key = "lj";
  static constexpr const char* name = "Lennard-Jones";
  static Element element() { return {"Cu", 29, 63.55, 3.615, "fcc"}; }

  static constexpr double sigma = 2.315;    // Å
  static constexpr double epsilon = 0.167;  // eV
  static constexpr double cutoff = 2.5 * sigma;
};

template <class RealType>
struct LennardJones : LennardJonesCopper {
  using Real = RealType;
  static constexpr std::array passes = onlyForcePass;
  static constexpr double sigma6 = sigma * sigma * sigma * sigma * sigma * sigma;
  static constexpr double attraction = 4 * epsilon * sigma6;
  static constexpr double repulsion = attraction * sigma6;
  static constexpr double cutoff6 = cutoff * cutoff * cutoff * cutoff * cutoff * cutoff;
  static constexpr double shift = (attraction - repulsion / cutoff6) / cutoff6;

  Real cutoffSquared = static_cast<Real>(cutoff * cutoff);

  COMD_INLINE NoTable<Real> forceTable() const { return {}; }

  template <class N>
  COMD_INLINE Radial<N> locate(N squared) const {
    return {reciprocal(squared), {}, {}};
  }

  template <class N, class Reader>
  COMD_INLINE N force(const Radial<N>& r, const Pair<N>& /*pair*/, Reader& /*reader*/) const {
    const N inverse4 = r.inverse * r.inverse;
    const N inverse6 = inverse4 * r.inverse;
    return (inverse4 * inverse4) * negMulAdd(N(12 * repulsion), inverse6, N(6 * attraction));
  }

  template <class N, class Reader>
  COMD_INLINE N energy(const Radial<N>& r, const Pair<N>& /*pair*/, Reader& /*reader*/) const {
    const N inverse6 = r.inverse * r.inverse * r.inverse;
    return mulAdd(inverse6, mulAdd(N(repulsion), inverse6, N(-attraction)), N(shift));
  }
};

}  // namespace comd
