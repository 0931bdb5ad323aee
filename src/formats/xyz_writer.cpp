// Extended XYZ, with ASE's names and units. xyz_reader.cpp shows a frame.
#include "formats/frame.hpp"
#include "formats/resumption.hpp"
#include "formats/text_scanner.hpp"
#include "formats/xyz_columns.hpp"
#include "physics/unwrapping.hpp"

namespace comd {
namespace {

/// ASE takes a number without a point or an exponent for an integer.
std::string real(double number) {
  const std::string text = fmt::format("{}", number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string reals(const Vec3& v) {
  return fmt::format("{} {} {}", real(v.x + 0.0), real(v.y + 0.0), real(v.z + 0.0));
}

char logical(bool value) { return value ? 'T' : 'F'; }

std::string headerOf(const Frame& frame) {
  const Measurement& now = frame.now;
  const DumpColumns& columns = frame.columns;
  std::string properties = "species:S:1:pos:R:3";
  if (columns.ids) properties += ":id:I:1";
  if (columns.velocities) properties += ":momenta:R:3:masses:R:1";
  if (columns.forces) properties += ":forces:R:3";
  if (columns.energies) properties += ":energies:R:1";
  if (columns.stresses) properties += ":stresses:R:6";
  for (const ColumnInfo& column : frame.declared)
    properties += fmt::format(":{}:{}:{}", column.name, column.isReal ? 'R' : 'I', column.arrays);
  for (const FrameColumns& measured : frame.measured)
    properties += fmt::format(":{}:R:{}", measured.name, measured.width);
  if (frame.maskWidth > 0) properties += fmt::format(":move_mask:L:{}", frame.maskWidth);

  const auto edge = [&](int k) {
    return reals(frame.orientation.toFile(columnsOf(now.box.cell())[k]));
  };
  const auto [xx, yy, zz, yz, xz, xy] = aseStress(frame.virial, now.box, frame.orientation);
  const Axes& periodic = now.box.periodic();
  return fmt::format(
      "{}\nLattice=\"{} {} {}\" Properties={} energy={} stress=\"{} {} {}\" step={} time_fs={} "
      "pbc=\"{} {} {}\"\n",
      now.atoms, edge(0), edge(1), edge(2), properties, real(now.potential), reals({xx, xy, xz}),
      reals({xy, yy, yz}), reals({xz, yz, zz}), now.step, real(now.time), logical(periodic.x),
      logical(periodic.y), logical(periodic.z));
}

void addLine(std::string& text, const AtomRecord& atom, const Frame& frame) {
  const auto& [state, result] = atom;
  const Box& box = frame.now.box;
  const Orientation& orientation = frame.orientation;
  const DumpColumns& columns = frame.columns;
  const Element& element = frame.elements[state.species];
  text += element.name;
  addVector(text, orientation.toFile(columns.unwrapped ? unwrappedPosition(state, box)
                                                       : insideCell(box, state.position)));
  if (columns.ids) addNumbers(text, state.id + 1);
  if (columns.velocities) {
    const Vec3 momentum = orientation.toFile(state.velocity) * (element.mass * aseTimeUnit);
    addVector(text, momentum + Vec3{});  // no −0
    addNumbers(text, element.mass);
  }
  if (columns.forces) addVector(text, orientation.toFile(result.force));
  if (columns.energies) addNumbers(text, result.energy);
  if (columns.stresses) {  // those of all atoms add up to the frame's
    for (const double part : aseStress(result.stress * 0.5, box, orientation))
      addNumbers(text, part);
  }
  addDeclaredColumns(text, state, frame);
  for (int axis = 0; axis < frame.maskWidth; ++axis)
    text += {' ', logical((orientation.heldInFile(state.held) >> axis & 1) == 0)};
  text += '\n';
}

}  // namespace

std::vector<FrameSection> asExtendedXyz(const Frame& frame) {
  return {{headerOf(frame),
           [&](std::string& text, const AtomRecord& atom) { addLine(text, atom, frame); }}};
}

std::optional<FrameLabel> readXyzLabel(std::istream& file) {
  std::string line;
  if (!readWholeLine(file, line)) return {};
  const Words count = splitWords(line);
  const std::int64_t atoms = count.size() == 1 ? parseInteger(count[0]).value_or(-1) : -1;
  if (atoms < 0 || !readWholeLine(file, line)) return {};
  std::optional<std::int64_t> step;
  double energy = NAN;
  for (const std::string_view word : splitWords(line)) {
    if (word.starts_with("step=")) step = parseInteger(word.substr(5));
    if (word.starts_with("energy=")) energy = parseNumber(word.substr(7)).value_or(NAN);
  }
  if (!step) return {};
  return FrameLabel{*step, static_cast<std::uint64_t>(atoms), energy};
}

}  // namespace comd
