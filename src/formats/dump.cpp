#include "formats/dump.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/text_scanner.hpp"
#include "physics/units.hpp"

namespace comd {
namespace {

/// Gives each rank an equal range of the ids, in order.
std::vector<AtomRecord> inIdOrder(const std::vector<AtomRecord>& atoms, const Communicator& ranks) {
  std::uint64_t highest = 0;
  for (const AtomRecord& atom : atoms) highest = std::max(highest, atom.state.id);
  const std::uint64_t idsPerRank = ranks.max(highest) / ranks.size() + 1;
  std::map<int, std::vector<AtomRecord>> outgoing;
  for (const AtomRecord& atom : atoms)
    outgoing[static_cast<int>(atom.state.id / idsPerRank)].push_back(atom);
  std::vector<AtomRecord> share = ranks.route(outgoing);
  std::ranges::sort(share, {}, [](const AtomRecord& atom) { return atom.state.id; });
  return share;
}

/// ASE takes a number without a point or an exponent for an integer.
std::string real(double number) {
  const std::string text = fmt::format("{}", number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string reals(const Vec3& v) {
  return fmt::format("{} {} {}", real(v.x + 0.0), real(v.y + 0.0), real(v.z + 0.0));
}

char logical(bool value) { return value ? 'T' : 'F'; }

/// (1/V)·dE/dstrain, row by row: tension is positive, and motion is left out.
std::string stressOf(const VirialTensor& virial, const Box& box, const Orientation& orientation) {
  Triangle stress;
  for (int k = 0; k < componentCount; ++k)
    stress[k] = virial.sums[3 * rowOf(k) + columnOf(k)].value() / (2 * box.volume());
  const Triangle s = orientation.toFile(stress);
  return fmt::format("{} {} {}", reals({s[0], s[3], s[4]}), reals({s[3], s[1], s[5]}),
                     reals({s[4], s[5], s[2]}));
}

/// Inside the cell as a viewer draws it, which in a tilted box is not the brick.
Vec3 insideCell(const Box& box, const Vec3& position) {
  const Vec3 inside = box.wrap(position);
  if (!box.isTilted()) return inside;
  const Vec3 fractions = times(inverse(box.cell()), inside);
  Int3 image;
  for (int axis = 0; axis < 3; ++axis)
    image[axis] = box.periodic()[axis] ? static_cast<int>(std::floor(fractions[axis])) : 0;
  return inside - box.shiftOf(image);
}

}  // namespace

Vec3 dumpedPosition(const Box& box, const Orientation& orientation, const Vec3& position) {
  return orientation.toFile(insideCell(box, position));
}

void DumpFile::write(const Measurement& now, const std::vector<AtomRecord>& atoms,
                     const VirialTensor& virial) {
  const Box& box = now.box;
  const Triple<std::uint64_t>& held = setup_.initial.held;
  const bool byAxis = held.x != held.y || held.x != held.z ||
                      setup_.ranks.max(std::ranges::any_of(atoms, [](const AtomRecord& atom) {
                        return atom.state.held % heldWholly != 0;
                      }));
  const int maskWidth = byAxis ? 3 : held.x > 0 ? 1 : 0;
  std::string text;
  const auto print = [&]<class... T>(fmt::format_string<T...> format, T&&... values) {
    fmt::format_to(std::back_inserter(text), format, std::forward<T>(values)...);
  };
  if (setup_.ranks.isRoot()) {
    const auto [a, b, c] = columnsOf(box.cell());
    print("{}\nLattice=\"{} {} {}\" ", now.atoms, reals(orientation_.toFile(a)),
          reals(orientation_.toFile(b)), reals(orientation_.toFile(c)));
    print("Properties=species:S:1:pos:R:3:momenta:R:3:masses:R:1:forces:R:3:energies:R:1");
    if (now.tensors) print(":stresses:R:6");
    if (maskWidth > 0) print(":move_mask:L:{}", maskWidth);
    print(" energy={} stress=\"{}\" step={} time_fs={} pbc=\"{} {} {}\"\n", real(now.potential),
          stressOf(virial, box, orientation_), now.step, real(now.time), logical(box.periodic().x),
          logical(box.periodic().y), logical(box.periodic().z));
  }
  const double aseTimeUnit = std::sqrt(units::amu);  // fs
  for (const auto& [state, result] : inIdOrder(atoms, setup_.ranks)) {
    const Element& element = setup_.potential.elements[state.species];
    const Vec3 position = dumpedPosition(box, orientation_, state.position);
    const Vec3 momentum =
        orientation_.toFile(state.velocity) * (element.mass * aseTimeUnit) + Vec3{};  // no −0
    const Vec3 force = orientation_.toFile(result.force);
    print("{} {} {} {} {} {} {} {} {} {} {} {}", element.name, position.x, position.y, position.z,
          momentum.x, momentum.y, momentum.z, element.mass, force.x, force.y, force.z,
          result.energy);
    if (now.tensors) {  // in Voigt's order; those of all atoms add up to the frame's
      const Triangle s = orientation_.toFile(result.stress * (0.5 / box.volume()));
      print(" {} {} {} {} {} {}", s[0], s[1], s[2], s[5], s[4], s[3]);
    }
    for (int axis = 0; axis < maskWidth; ++axis)
      print(" {}", logical((state.held >> axis & 1) == 0));
    text += '\n';
  }
  file_.append(std::as_bytes(std::span(text)));
}

SoundPart DumpFile::findSoundPart(std::istream& file, const Measurement& now) {
  SoundPart sound;
  for (std::string line; readWholeLine(file, line);) {
    const Words count = splitWords(line);
    std::int64_t atoms = count.size() == 1 ? parseInteger(count[0]).value_or(-1) : -1;
    if (atoms < 0 || !readWholeLine(file, line)) break;
    std::optional<std::int64_t> frameStep;
    std::optional<double> energy;
    for (const std::string_view word : splitWords(line)) {
      if (word.starts_with("step=")) frameStep = parseInteger(word.substr(5));
      if (word.starts_with("energy=")) energy = parseNumber(word.substr(7));
    }
    if (!frameStep || frameStep > now.step) break;
    const bool differs = frameStep == now.step && energy != now.potential;
    if (differs || static_cast<std::uint64_t>(atoms) != now.atoms) return {};
    while (atoms > 0 && readWholeLine(file, line)) --atoms;
    if (atoms > 0) break;
    sound = {static_cast<std::uint64_t>(file.tellg()), frameStep};
  }
  return sound;
}

}  // namespace comd
