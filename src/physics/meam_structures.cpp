#include "physics/meam_structures.hpp"

#include <map>
#include <numbers>

namespace comd {
namespace {

/// Of so many neighbours, any two of which are seen under an angle with this cosine.
ByOrder shapeOf(int count, double cosine) {
  const auto overlap = [](double c) { return ByOrder{c, c * c - 1.0 / 3, c * (c * c - 0.6)}; };
  ByOrder shape;
  for (int l = 0; l < 3; ++l) shape[l] = count * (overlap(1)[l] + (count - 1) * overlap(cosine)[l]);
  return shape;
}

}  // namespace

std::optional<ReferenceStructure> referenceStructure(std::string_view name, double angle) {
  using Sites = std::array<ReferenceStructure::Sublattice, 2>;
  const auto alternating = [](int neighbors, const ByOrder& shape = {}) {
    return Sites{{{0.5, neighbors, 0, shape}, {0.5, neighbors, 0, shape}}};
  };
  constexpr double root2 = std::numbers::sqrt2, root3 = std::numbers::sqrt3;
  const double radians = angle * std::numbers::pi / 180;
  const double span = 2 * sine(radians / 2);  // of two bonds
  const ByOrder lone = shapeOf(1, 0), straight = shapeOf(2, -1), bent = shapeOf(2, cosine(radians));
  const ByOrder tetrahedral{0, 0, 32.0 / 9};
  const std::map<std::string_view, ReferenceStructure> structures{
      {"fcc", {alternating(12), {6, root2, 4}, 1 / root2}},
      {"bcc", {alternating(8), {6, 2 / root3, 4}, root3 / 2}},
      {"hcp", {alternating(12, {0, 0, 1.0 / 3}), {6, root2, 4}, 1}},
      {"sc", {alternating(6), {12, root2, 2}, 1}},
      {"dia", {alternating(4, tetrahedral), {12, std::sqrt(8.0 / 3), 1}, root3 / 4}},
      {"dia3", {alternating(4, tetrahedral), {12, std::sqrt(11.0 / 3), 4, 1}, root3 / 4}},
      {"dim", {alternating(1, lone), {}, 1}},
      {"lin", {alternating(2, straight), {}, 1}},
      {"zig", {alternating(2, bent), {2, span, 1}, 1}},
      {"tri", {{{{2.0 / 3, 1, 0, lone}, {1.0 / 3, 2, 0, bent}}}, {1, span, 2}, 1}},
      {"ch4", {{{{0.2, 4, 0, tetrahedral}, {0.8, 1, 0, lone}}}, {}}},
      {"b1", {alternating(6), {12, root2, 2}}},
      {"b2", {alternating(8), {6, 2 / root3, 4}}},
      {"l12", {{{{0.75, 4, 8, {0, 8.0 / 3, 0}}, {0.25, 12, 0, {}}}}, {6, root2, 4}}},
      {"c11", {{{{2.0 / 3, 5, 5, {}}, {1.0 / 3, 10, 0, {}}}}, {}}}};
  const auto found = structures.find(name);
  return found == structures.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace comd
