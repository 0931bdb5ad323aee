// From NumPy's arrays to what a structure file would have given.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding.hpp"
#include "formats/element_symbols.hpp"
#include "support/errors.hpp"

namespace comd::python {
namespace {

using Vectors = nb::ndarray<const double, nb::shape<-1, 3>, nb::device::cpu>;
template <class Number>
using Numbers = nb::ndarray<const Number, nb::ndim<1>, nb::device::cpu>;

Vec3 rowOf(const Vectors& vectors, std::size_t k) {
  return {vectors(k, 0), vectors(k, 1), vectors(k, 2)};
}

int typeOf(StructureTypes& types, std::int64_t atomicNumber) {
  const std::string_view symbol = symbolOf(atomicNumber);
  if (symbol.empty()) throw InputError("no element has Z = {}", atomicNumber);
  const auto place = std::ranges::find(types, symbol, &StructureType::element) - types.begin();
  if (place == std::ssize(types))
    types.push_back({.element = std::string(symbol), .hasAtoms = true});
  return static_cast<int>(place);
}

}  // namespace

std::shared_ptr<const Structure> structureOf(nb::handle arrays, Share share) {
  if (arrays.is_none()) return nullptr;
  const auto numbers = nb::cast<Numbers<std::int64_t>>(arrays.attr("numbers"));
  const auto positions = nb::cast<Vectors>(arrays.attr("positions"));
  const auto cell = nb::cast<Vectors>(arrays.attr("cell"));
  const auto periodic = nb::cast<std::array<bool, 3>>(arrays.attr("periodic"));
  const auto held = nb::cast<std::optional<Numbers<std::uint8_t>>>(arrays.attr("held"));
  const auto masses = nb::cast<std::optional<Numbers<double>>>(arrays.attr("masses"));
  const auto motion = nb::cast<std::optional<Vectors>>(arrays.attr("motion"));
  const std::size_t count = numbers.size();
  if (count == 0) throw InputError("there are no atoms");
  if (positions.shape(0) != count || cell.shape(0) != 3 || (held && held->size() != count) ||
      (masses && masses->size() != count) || (motion && motion->shape(0) != count))
    throw InputError("the atoms' arrays differ in length");

  Structure structure{.periodic = {periodic[0], periodic[1], periodic[2]},
                      .atomCount = count,
                      .isCallers = true,
                      .idLimit = count};
  constexpr double rounding = 1e-10;  // Å: of cos 90°, and far below any strain that is meant
  const std::string problem =
      structure.setCell({rowOf(cell, 0), rowOf(cell, 1), rowOf(cell, 2)}, rounding);
  if (!problem.empty()) throw InputError(problem);
  if (motion)
    structure.motion = masses ? Structure::Motion::momentumPerMass : Structure::Motion::momentum;
  structure.types.byName = true;
  structure.atoms.reserve(share.end(count) - share.first(count));
  int type = 0;
  for (std::size_t k = 0; k < count; ++k) {  // all ranks find the same types, and the same faults
    if (k == 0 || numbers(k) != numbers(k - 1)) type = typeOf(structure.types, numbers(k));
    const StructureAtom atom{k,
                             k + 1,
                             type,
                             rowOf(positions, k),
                             motion ? rowOf(*motion, k) : Vec3{},
                             held ? (*held)(k)&7U : 0};
    if (!Structure::reaches(atom.position) || !std::isfinite(dot(atom.motion, atom.motion)))
      throw InputError("the position or momentum of atom {} is not a finite number in range", k);
    if (masses) structure.types[atom.type].masses.add((*masses)(k));
    if (k >= share.first(count) && k < share.end(count)) structure.atoms.push_back(atom);
  }
  return std::make_shared<const Structure>(std::move(structure));
}

}  // namespace comd::python
