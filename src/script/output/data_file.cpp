// The command write_data.
#include "formats/lammps_box.hpp"
#include "formats/text_scanner.hpp"
#include "script/commands/commands.hpp"
#include "script/output/sheet.hpp"
#include "support/version.hpp"

namespace comd::script {
namespace {

std::string dataHeader(const Model& model, bool hasLabels) {
  const Specimen& specimen = model.specimen;
  const Cell& cell = specimen.cell();
  const double unit = model.units.length;
  std::string text = fmt::format(
      "LAMMPS data file via write_data of CoMD {}, timestep = {}, units = {}\n\n{} atoms\n{} atom "
      "types\n\n",
      version(), model.clock.step, model.units.name, specimen.count(), specimen.types.size());
  const auto inUnits = [&](const Vec3& v) { return Vec3{v.x / unit, v.y / unit, v.z / unit}; };
  text += dataBoxLines(inUnits(cell.low), inUnits(cell.high),
                       cell.isTriclinic ? std::optional(inUnits(cell.tilt)) : std::nullopt);
  if (hasLabels && std::ranges::count(specimen.types, "", &AtomType::label) == 0) {
    text += "\nAtom Type Labels\n\n";
    for (std::size_t type = 0; type < specimen.types.size(); ++type)
      text += fmt::format("{} {}\n", type + 1, specimen.types[type].label);
  }
  text += "\nMasses\n\n";
  for (std::size_t type = 0; type < specimen.types.size(); ++type)
    text += fmt::format("{} {:.16g}\n", type + 1, specimen.types[type].mass);
  return text;
}

std::string coefficientSection(const Model& model, bool ofAllPairs) {
  const std::string& style = model.specimen.pair.style;
  if (style != "lj/cut" && style != "morse") return "";
  std::string text = fmt::format("\n{} Coeffs # {}\n\n", ofAllPairs ? "PairIJ" : "Pair", style);
  for (const Names& words : pairCoefficientsOf(model)) {
    if (ofAllPairs) text += fmt::format("{}\n", fmt::join(words, " "));
    if (!ofAllPairs && words[0] == words[1])
      text += fmt::format("{}\n", fmt::join(words.begin() + 1, words.end() - 1, " "));
  }
  return text;
}

void writeDataCommand(Model& model, Arguments& args) {
  const std::string path = numberedPath(args.word("the file"), model.clock.step, 0, "%");
  bool hasCoefficients = true, hasLabels = true, ofAllPairs = false;
  while (args.more()) {
    hasCoefficients &= !args.take("nocoeff");
    hasLabels &= !args.take("nolabelmap");
    if (args.take("pair")) ofAllPairs = args.oneOf("pairs", {"ii", "ij"}) == "ij";
    args.take("nofix");
    args.take("noinit");
    args.takeOnly("types", "numeric");
  }
  args.done();
  Specimen& specimen = model.specimen;
  specimen.requireMasses();
  specimen.wrapAtoms();
  const std::map<std::string, std::string> leading{{"atomic", "id type"},
                                                   {"charge", "id type q"},
                                                   {"molecular", "id mol type"},
                                                   {"full", "id mol type q"}};
  const std::string header =
      dataHeader(model, hasLabels) + (hasCoefficients ? coefficientSection(model, ofAllPairs) : "");
  FrameFile file(model.ranks, path, false);
  for (const auto& [lead, columns] : {std::pair(header + "\nAtoms # " + specimen.atomStyle + "\n\n",
                                                leading.at(specimen.atomStyle) + " x y z ix iy iz"),
                                      {"\nVelocities\n\n", "id vx vy vz"}}) {
    const Names names = wordsOf(columns);
    const auto sheet = std::make_shared<const Sheet>(
        model, std::vector<Formula>(names.begin(), names.end()), specimen.marked({}));
    const auto addRows = [sheet](std::string& text, std::size_t first, std::size_t end) {
      for (std::size_t row = first; row < end; ++row) {
        for (const Values& column : sheet->columns)
          fmt::format_to(std::back_inserter(text), "{} ", column[row]);
        text.back() = '\n';
      }
    };
    writing([&, lead = lead] {
      file.write([=](const FrameFile::Encoder& encoder) { sheet->encode(encoder, lead, addRows); });
    });
  }
  writing([&] { file.close(); });
}

}  // namespace

Commands dataFileCommands() { return {{"write_data", writeDataCommand}}; }

}  // namespace comd::script
