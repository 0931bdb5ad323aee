#include "formats/frame.hpp"

namespace comd {

Vec3 insideCell(const Box& box, const Vec3& position) { return box.splitByCell(position).inside; }

const Numbers& FrameColumns::of(std::uint64_t id) const {
  return std::ranges::lower_bound(atoms, id, {}, &AtomValues::id)->values;
}

std::array<double, 6> aseStress(const Triangle& virial, const Box& box,
                                const Orientation& orientation) {
  Triangle stress;
  for (int k = 0; k < componentCount; ++k) stress[k] = virial[k] / box.volume();
  const Triangle s = orientation.toFile(stress);
  return {s[0], s[1], s[2], s[5], s[4], s[3]};
}

}  // namespace comd
