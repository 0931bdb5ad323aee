#include "parts/site_lattice.hpp"

#include <map>

namespace comd {
namespace {

using Matrix = std::array<Vec3, 3>;

std::vector<Vec3> inThrees(const std::vector<double>& numbers) {
  std::vector<Vec3> vectors;
  for (std::size_t k = 0; k + 2 < numbers.size(); k += 3)
    vectors.push_back({numbers[k], numbers[k + 1], numbers[k + 2]});
  return vectors;
}

const std::map<std::string, std::vector<Vec3>> bases{
    {"sc", {{0, 0, 0}}},
    {"bcc", {{0, 0, 0}, {0.5, 0.5, 0.5}}},
    {"fcc", {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}},
    {"hcp", {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}}},
    {"diamond",
     {{0, 0, 0},
      {0, 0.5, 0.5},
      {0.5, 0, 0.5},
      {0.5, 0.5, 0},
      {0.25, 0.25, 0.25},
      {0.25, 0.75, 0.75},
      {0.75, 0.25, 0.75},
      {0.75, 0.75, 0.25}}}};

Matrix edgesOf(const SiteLattice& lattice) {
  if (const std::vector<Vec3> given = inThrees(lattice.edges); given.size() == 3)
    return {given[0], given[1], given[2]};
  if (lattice.style == "hcp")
    return {{{1, 0, 0}, {0, std::sqrt(3.0), 0}, {0, 0, std::sqrt(8.0 / 3)}}};
  return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

double volumeOf(const Matrix& m) { return dot(m[0], cross(m[1], m[2])); }

std::vector<Vec3> sitesOf(const SiteLattice& lattice) {
  return lattice.style == "custom" ? inThrees(lattice.basis) : bases.at(lattice.style);
}

/// From a count of cells to a place: scaled first, and then turned, as LAMMPS rounds it.
struct Turned {
  Matrix cell, rows;
  double constant;

  explicit Turned(const SiteLattice& lattice)
      : cell(edgesOf(lattice)), rows(lattice.orient), constant(lattice.constant) {
    for (Vec3& row : rows) {
      const double length = lengthOf(row);
      row = {row.x / length, row.y / length, row.z / length};
    }
  }

  Vec3 operator()(const Vec3& u) const {
    const Vec3 p = (cell[0] * u.x + cell[1] * u.y + cell[2] * u.z) * constant;
    return {dot(rows[0], p), dot(rows[1], p), dot(rows[2], p)};
  }
};

}  // namespace

Fields SiteLattice::fields() {
  return {{"lattice", &style},      {"constant", &constant},  {"orient_x", orient.data()},
          {"orient_y", &orient[1]}, {"orient_z", &orient[2]}, {"origin", &origin},
          {"edges", &edges},        {"basis", &basis}};
}

void SiteLattice::check() const {
  if (!bases.contains(style) && style != "custom")
    throw InputError("its lattice must be sc, bcc, fcc, hcp, diamond or custom");
  if (!(constant >= 0.5)) throw InputError("its constant must be 0.5 Angstrom or more");
  if (style == "custom" ? basis.empty() || basis.size() % 3 != 0 : !basis.empty() || !edges.empty())
    throw InputError("a custom lattice needs a basis, and no other takes one, or edges");
  if ((!edges.empty() && edges.size() != 9) || !(std::abs(volumeOf(edgesOf(*this))) > 1e-3))
    throw InputError("its three edges must span a volume");
  if (!std::ranges::all_of(basis, [](double fraction) { return fraction >= 0 && fraction < 1; }))
    throw InputError("the fractions of its basis must be from 0 to under 1");
  const auto& [x, y, z] = orient;
  const double size = volumeOf(orient);
  if (!(size > 0) || std::abs(dot(x, y)) + std::abs(dot(y, z)) + std::abs(dot(z, x)) > 1e-12 * size)
    throw InputError("its three directions must be at right angles, and right-handed");
}

std::size_t SiteLattice::basisSize() const { return sitesOf(*this).size(); }

double SiteLattice::cellVolume() const { return std::abs(volumeOf(edgesOf(*this))); }

Vec3 SiteLattice::spacing() const {
  const Turned turned(*this);
  Bounds oneCell;
  for (int corner = 0; corner < 8; ++corner)
    oneCell.add(turned(Region{{}, {1, 1, 1}}.corner(corner)));
  return oneCell.region.size();
}

void SiteLattice::forEachSiteAround(
    const Region& bounds, Share share,
    const std::function<void(const Vec3&, std::size_t)>& visit) const {
  const Turned turned(*this);
  const Vec3 sides = spacing();
  const Vec3 offset{sides.x * origin.x, sides.y * origin.y, sides.z * origin.z};
  Bounds cells;
  const Matrix e{turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})};
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3 p = bounds.corner(corner) - offset;
    cells.add(
        Vec3{volumeOf({p, e[1], e[2]}), volumeOf({e[0], p, e[2]}), volumeOf({e[0], e[1], p})} *
        (1 / volumeOf(e)));
  }
  const Region range = cells.region.grown(1);
  constexpr double mostCells = 1e11;
  if (!(product<double>(range.size()) < mostCells))
    throw PartFailed("the region for new atoms spans over 10^11 cells of their lattice");

  const std::vector<Vec3> sites = sitesOf(*this);
  const Vec3 first{std::floor(range.low.x), std::floor(range.low.y), std::floor(range.low.z)};
  const auto count = [&](int axis) {
    return static_cast<std::uint64_t>(range.high[axis] - first[axis]) + 1;
  };
  const std::uint64_t all = count(0) * count(1) * count(2);
  for (std::uint64_t k = share.first(all); k < share.end(all); ++k) {
    const std::uint64_t row = k / count(0), layer = row / count(1);
    const Vec3 at = first + Vec3{static_cast<double>(k % count(0)),
                                 static_cast<double>(row % count(1)), static_cast<double>(layer)};
    for (std::size_t site = 0; site < sites.size(); ++site)
      visit(turned(at + sites[site]) + offset, site);
  }
}

}  // namespace comd
