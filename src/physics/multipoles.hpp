// The moments of an atom's surroundings. A moment of order l is the sum over neighbours of a weight
// times l factors of their direction v, with its traces taken out. It vanishes in a crystal that is
// symmetric enough, so its square measures how lopsided the surroundings are: ADP and MEAM put
// their dependence on angles there, and never visit a pair of neighbours for it.
//
// Each has `add`, `removeTraces`, `scale`, `squared`, and `along(v)`: the moment contracted with v
// in all but one index. If Q is the moment, adding a neighbour of weight w changes Q² by
// 2w·Q.along(v)·v, and the gradient of Q.along(v)·v is l·Q.along(v).
#pragma once

#include "physics/environment.hpp"

namespace comd {

template <class N>
struct Dipole {
  Triple<N> sum{N(0), N(0), N(0)};

  COMD_INLINE void add(N weight, const Triple<N>& v) { sum = addScaled(v, weight, sum); }
  COMD_INLINE void scale(N factor) { sum = sum * factor; }
  COMD_INLINE N squared() const { return inner(sum, sum); }
  COMD_INLINE Triple<N> along(const Triple<N>& /*v*/) const { return sum; }
};

template <class N>
struct Quadrupole {
  Triple<N> diagonal{N(0), N(0), N(0)};  // xx, yy, zz
  Triple<N> cross{N(0), N(0), N(0)};     // yz, zx, xy

  COMD_INLINE void add(N weight, const Triple<N>& v) {
    const Triple<N> w = v * weight;
    diagonal = {mulAdd(w.x, v.x, diagonal.x), mulAdd(w.y, v.y, diagonal.y),
                mulAdd(w.z, v.z, diagonal.z)};
    cross = {mulAdd(w.y, v.z, cross.x), mulAdd(w.z, v.x, cross.y), mulAdd(w.x, v.y, cross.z)};
  }
  COMD_INLINE void removeTraces() {
    const N third = (diagonal.x + diagonal.y + diagonal.z) * N(1.0 / 3);
    diagonal = diagonal - Triple<N>{third, third, third};
  }
  COMD_INLINE void scale(N factor) {
    diagonal = diagonal * factor;
    cross = cross * factor;
  }
  COMD_INLINE N squared() const {
    return mulAdd(N(2), inner(cross, cross), inner(diagonal, diagonal));
  }
  COMD_INLINE Triple<N> along(const Triple<N>& v) const {
    return {inner<N>({diagonal.x, cross.z, cross.y}, v),
            inner<N>({cross.z, diagonal.y, cross.x}, v),
            inner<N>({cross.y, cross.x, diagonal.z}, v)};
  }
};

template <class N>
struct Octupole {
  /// The components a·xx, a·yy and a·zz, for a = x, y and z.
  Triple<N> x{N(0), N(0), N(0)}, y = x, z = x;
  N xyz = N(0);

  COMD_INLINE void add(N weight, const Triple<N>& v) {
    const Triple<N> w = v * weight, squares{v.x * v.x, v.y * v.y, v.z * v.z};
    x = addScaled(squares, w.x, x);
    y = addScaled(squares, w.y, y);
    z = addScaled(squares, w.z, z);
    xyz = mulAdd(w.x * v.y, v.z, xyz);
  }
  COMD_INLINE void removeTraces() {
    const N more(-0.6), less(-0.2);
    x = addScaled<N>({more, less, less}, x.x + x.y + x.z, x);
    y = addScaled<N>({less, more, less}, y.x + y.y + y.z, y);
    z = addScaled<N>({less, less, more}, z.x + z.y + z.z, z);
  }
  COMD_INLINE void scale(N factor) {
    x = x * factor;
    y = y * factor;
    z = z * factor;
    xyz = xyz * factor;
  }
  /// A component counts once for each order of its indices.
  COMD_INLINE N squared() const {
    const Triple<N> pure{x.x, y.y, z.z}, some{x.y, y.z, z.x}, others{x.z, y.x, z.y};
    const N mixed = inner(some, some) + inner(others, others);
    return mulAdd(N(6) * xyz, xyz, mulAdd(N(3), mixed, inner(pure, pure)));
  }
  COMD_INLINE Triple<N> along(const Triple<N>& v) const {
    const Triple<N> squares{v.x * v.x, v.y * v.y, v.z * v.z};
    const Triple<N> twice = v + v, products{twice.y * v.z, twice.z * v.x, twice.x * v.y};
    return {inner(x, squares) + inner<N>({xyz, z.x, y.x}, products),
            inner(y, squares) + inner<N>({z.y, xyz, x.y}, products),
            inner(z, squares) + inner<N>({y.z, x.z, xyz}, products)};
  }
};

}  // namespace comd
