#include "formats/frame.hpp"

namespace comd {

Vec3 insideCell(const Box& box, const Vec3& position) {
  const Vec3 inside = box.wrap(position);
  if (!box.isTilted()) return inside;
  const Vec3 fractions = times(inverse(box.cell()), inside);
  Int3 image;
  for (int axis = 0; axis < 3; ++axis)
    image[axis] = box.periodic()[axis] ? static_cast<int>(std::floor(fractions[axis])) : 0;
  return inside - box.shiftOf(image);
}

std::array<double, 6> aseStress(const Triangle& virial, const Box& box,
                                const Orientation& orientation) {
  Triangle stress;
  for (int k = 0; k < componentCount; ++k) stress[k] = virial[k] / box.volume();
  const Triangle s = orientation.toFile(stress);
  return {s[0], s[1], s[2], s[5], s[4], s[3]};
}

}  // namespace comd
