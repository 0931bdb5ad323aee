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

std::string frameHeader(const Box& box, const Measurement& now, double time,
                        const VirialTensor& virial) {
  std::vector<std::string> stress;  // (1/V)·dE/dstrain: tension is positive, and motion is left out
  for (const WideSum& sum : virial.sums) stress.push_back(real(sum.value() / (2 * box.volume())));
  return fmt::format(
      "{}\nLattice=\"{} 0.0 0.0 0.0 {} 0.0 0.0 0.0 {}\" "
      "Properties=species:S:1:pos:R:3:momenta:R:3:masses:R:1:forces:R:3:energies:R:1 "
      "energy={} stress=\"{}\" step={} time_fs={} pbc=\"T T T\"\n",
      now.atoms, real(box.edges().x), real(box.edges().y), real(box.edges().z), real(now.potential),
      fmt::join(stress, " "), now.step, real(time));
}

}  // namespace

void DumpFile::write(const Measurement& now, double time, const std::vector<AtomRecord>& atoms,
                     const VirialTensor& virial) {
  const Box& box = setup_.domains.box();
  const double aseTimeUnit = std::sqrt(units::amu);  // fs
  std::string text = setup_.ranks.isRoot() ? frameHeader(box, now, time, virial) : "";
  for (const auto& [state, result] : inIdOrder(atoms, setup_.ranks)) {
    const Element& element = setup_.potential.elements[state.species];
    const Vec3 position = box.wrap(state.position);
    const Vec3 momentum = state.velocity * (element.mass * aseTimeUnit) + Vec3{};  // no −0
    fmt::format_to(std::back_inserter(text), "{} {} {} {} {} {} {} {} {} {} {} {}\n", element.name,
                   position.x, position.y, position.z, momentum.x, momentum.y, momentum.z,
                   element.mass, result.force.x, result.force.y, result.force.z, result.energy);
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
