// LAMMPS's text dumps and data files, in metal units. LAMMPS has a along x and b in the xy plane,
// as a run does, so nothing is turned back to the file that the atoms came from.
#include "formats/frame.hpp"
#include "formats/lammps_box.hpp"
#include "formats/resumption.hpp"
#include "formats/structure_formats.hpp"
#include "physics/unwrapping.hpp"

namespace comd {
namespace {

constexpr double bars = 1e4 * units::gigapascals;  // in one eV/Å³

/// The same periodic space, as LAMMPS wants it: no tilt is over half an edge, and an open edge
/// reaches past all atoms.
class LammpsBox {
 public:
  explicit LammpsBox(const Frame& frame) : run_(frame.now.box) {
    std::array<Vec3, 3> edges = columnsOf(run_.cell());
    for (int edge = 0; edge < 3; ++edge) {
      if (run_.periodic()[edge]) continue;
      constexpr double margin = 1e-3;
      const double low = frame.span.low[edge] < 0 ? frame.span.low[edge] - margin : 0;
      const double high = frame.span.high[edge] < 1 ? 1 : frame.span.high[edge] + margin;
      corner = corner + edges[edge] * low;
      edges[edge] = edges[edge] * (high - low);
    }
    for (const auto& [edge, along] : {std::pair(2, 1), std::pair(2, 0), std::pair(1, 0)}) {
      const double tilt = edges[edge][along] / edges[along][along];
      if (run_.periodic()[along]) edges[edge] = edges[edge] - edges[along] * std::rint(tilt);
    }
    cell = fromColumns(edges[0], edges[1], edges[2]);
    inverse_ = inverse(cell);
  }

  bool isTilted() const { return cell.tilt != Vec3{}; }

  Box::Wrapped placeOf(const AtomState& atom) const {
    const AtomState inBrick = wrapped(atom, run_);
    if (!run_.isTilted()) return {inBrick.position, inBrick.image};
    const Vec3 fractions = times(inverse_, inBrick.position - corner);
    const Vec3 crossed = times(inverse_, run_.shiftOf(inBrick.image));
    Vec3 beyond;
    Int3 image;
    for (int axis = 0; axis < 3; ++axis) {
      if (!run_.periodic()[axis]) continue;
      beyond[axis] = std::floor(fractions[axis]);
      image[axis] = static_cast<int>(std::rint(beyond[axis] + crossed[axis]));
    }
    return {inBrick.position - times(cell, beyond), image};
  }

  Triangle cell;
  Vec3 corner;

 private:
  Box run_;
  Triangle inverse_;
};

void addVelocity(std::string& text, const AtomState& atom) {
  addVector(text, atom.velocity * units::picosecond + Vec3{});
}

std::string dumpHeader(const Frame& frame, const LammpsBox& box) {
  const DumpColumns& columns = frame.columns;
  std::string text =
      fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS{}",
                  frame.now.step, frame.now.atoms, box.isTilted() ? " xy xz yz" : "");
  for (int axis = 0; axis < 3; ++axis) text += frame.now.box.periodic()[axis] ? " pp" : " ff";
  const Region overhang = overhangOf(box.cell.tilt);
  for (int axis = 0; axis < 3; ++axis) {
    text += fmt::format("\n{}", box.corner[axis] + overhang.low[axis]);
    addNumbers(text, box.corner[axis] + box.cell[axis] + overhang.high[axis]);
    if (box.isTilted()) addNumbers(text, box.cell.tilt[axis]);
  }
  text += columns.unwrapped ? "\nITEM: ATOMS id type element xu yu zu"
                            : "\nITEM: ATOMS id type element x y z";
  if (columns.velocities) text += " vx vy vz";
  if (columns.forces) text += " fx fy fz";
  if (columns.energies) text += " c_pe";
  for (int k = 1; columns.stresses && k <= componentCount; ++k)
    text += fmt::format(" c_stress[{}]", k);
  for (const ColumnInfo& column : frame.declared)
    text += column.arrays == 1 ? fmt::format(" {}", column.name)
                               : fmt::format(" {0}[1] {0}[2] {0}[3]", column.name);
  for (const FrameColumns& measured : frame.measured) {
    for (int k = 1; k <= measured.width; ++k)
      text +=
          measured.width == 1 ? " c_" + measured.name : fmt::format(" c_{}[{}]", measured.name, k);
  }
  return text + "\n";
}

std::string dataHeader(const Frame& frame, const LammpsBox& box) {
  std::string axes;
  for (int axis = 0; axis < 3; ++axis)
    axes += frame.now.box.periodic()[axis] ? componentNames[axis] : "";
  std::string text = fmt::format(
      "LAMMPS data file from CoMD, periodic = {}, timestep = {}, units = metal\n\n{} atoms\n"
      "{} atom types\n\n",
      axes.empty() ? "none" : axes, frame.now.step, frame.now.atoms, frame.elements.size());
  text += dataBoxLines(box.corner, box.corner + box.cell.diagonal,
                       box.isTilted() ? std::optional(box.cell.tilt) : std::nullopt);
  text += "\nMasses\n\n";
  for (std::size_t k = 0; k < frame.elements.size(); ++k)
    text += fmt::format("{} {} # {}\n", k + 1, frame.elements[k].mass, frame.elements[k].name);
  return text + "\nAtoms # atomic\n\n";
}

}  // namespace

std::vector<FrameSection> asLammpsDump(const Frame& frame) {
  const LammpsBox box(frame);
  const auto addLine = [&frame, box](std::string& text, const AtomRecord& atom) {
    const auto& [state, result] = atom;
    const DumpColumns& columns = frame.columns;
    text += fmt::format("{} {} {}", state.id + 1, state.species + 1,
                        frame.elements[state.species].name);
    addVector(text, columns.unwrapped ? unwrappedPosition(state, frame.now.box)
                                      : box.placeOf(state).inside);
    if (columns.velocities) addVelocity(text, state);
    if (columns.forces) addVector(text, result.force);
    if (columns.energies) addNumbers(text, result.energy);
    for (int k = 0; columns.stresses && k < componentCount; ++k)
      addNumbers(text, 0.5 * result.stress[k] * bars);  // times a volume, as `stress/atom` has it
    addDeclaredColumns(text, state, frame);
    text += '\n';
  };
  return {{dumpHeader(frame, box), addLine}};
}

std::vector<FrameSection> asLammpsData(const Frame& frame) {
  const LammpsBox box(frame);
  const auto addAtomLine = [&frame, box](std::string& text, const AtomRecord& atom) {
    const auto [position, image] = box.placeOf(atom.state);
    text += fmt::format("{} {}", atom.state.id + 1, atom.state.species + 1);
    addVector(text, position);
    if (frame.columns.unwrapped) addNumbers(text, image.x, image.y, image.z);
    text += '\n';
  };
  const auto addVelocityLine = [](std::string& text, const AtomRecord& atom) {
    text += std::to_string(atom.state.id + 1);
    addVelocity(text, atom.state);
    text += '\n';
  };
  std::vector<FrameSection> sections{{dataHeader(frame, box), addAtomLine}};
  if (frame.columns.velocities) sections.push_back({"\nVelocities\n\n", addVelocityLine});
  return sections;
}

std::optional<FrameLabel> readLammpsDumpLabel(std::istream& file) {
  std::array<std::string, 9> lines;
  for (std::string& line : lines) {
    if (!readWholeLine(file, line)) return {};
  }
  const auto step = parseInteger(lines[1]), atoms = parseInteger(lines[3]);
  if (lines[0] != "ITEM: TIMESTEP" || !step || !atoms) return {};
  return FrameLabel{*step, static_cast<std::uint64_t>(*atoms)};
}

}  // namespace comd
