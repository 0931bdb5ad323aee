#include "script/output/rows.hpp"

#include "formats/text_scanner.hpp"
#include "script/commands/commands.hpp"
#include "script/model/evaluation.hpp"
#include "script/model/keywords.hpp"
#include "script/model/references.hpp"

namespace comd::script {
namespace {

std::vector<Formula> usualColumns(const Model& model) {
  const std::string& style = model.thermo.style;
  Names names = wordsOf(style == "one" ? "step temp epair emol etotal press"
                        : style == "multi"
                            ? "etotal ke temp pe ebond eangle edihed eimp evdwl ecoul elong press"
                            : "step temp ke pe ebond eangle edihed eimp evdwl ecoul elong press");
  if (model.changesBox()) names.emplace_back("vol");
  return {names.begin(), names.end()};
}

void thermoCommand(Model& model, Arguments& args) {
  const Recurrence rows(args);
  args.done();
  model.thermoRows = rows;
}

void thermoStyleCommand(Model& model, Arguments& args) {
  Thermo thermo{args.oneOf("thermo style", {"one", "multi", "yaml", "custom"})};
  thermo.line = thermo.style == "custom" ? "one" : thermo.style;
  while (thermo.style == "custom" && (thermo.columns.empty() || !args.empty())) {
    const std::string word =
        isReference(args.peek()) ? args.word("") : args.style("keyword", thermoKeywords()).first;
    std::ranges::move(expanded(model, word, Width::ofVector), std::back_inserter(thermo.columns));
  }
  args.done();
  model.thermo = thermo;  // as in LAMMPS, the pressure keeps a temperature that it was given
}

void thermoModifyCommand(Model& model, Arguments& args) {
  Thermo& thermo = model.thermo;
  while (args.more()) {
    if (args.take("lost")) thermo.lost = args.oneOf("answer", {"error", "warn", "ignore"});
    if (args.take("norm")) thermo.normalizes = args.yesOrNo();
    if (args.take("line")) thermo.line = args.oneOf("kind of line", {"one", "multi", "yaml"});
    if (args.take("press")) thermo.pressure = args.word("the compute");
    if (args.take("temp"))
      model.compute(thermo.pressure).temperature = thermo.temperature = args.word("the compute");
    if (args.take("every")) model.thermoRows = Recurrence(args);
    thermo.layout.take(args);
    for (const char* keyword : {"flush", "warn", "lost/bond"}) args.passOver(keyword);
    args.takeOnly("triclinic/general", "no");
  }
}

}  // namespace

RowPrinter::RowPrinter(Model& model) : model_(model), line_(model.thermo.line) {
  const Thermo& thermo = model.thermo;
  const std::map<std::string, std::pair<const char*, const char*>> usualFormats{
      {"one", {"%10d ", "% -14.8g"}}, {"multi", {"%14d", "%14.4f"}}, {"yaml", {"%d", "%.15g"}}};
  const std::vector<Formula> formulas =
      thermo.columns.empty() ? usualColumns(model) : thermo.columns;
  for (const Formula& formula : formulas) {
    const auto keyword = thermoKeywords().find(formula.text);
    const bool isKeyword = keyword != thermoKeywords().end(),
               isWhole = isKeyword && keyword->second.has(Keyword::whole);
    const Layout::Place place{columns_.size(), formulas.size(), formula.text};
    const auto [whole, real] = usualFormats.at(line_);
    const std::string heading = isKeyword ? keyword->second.heading : formula.text;
    const std::optional<NumberFormat> format = thermo.layout.formatOf(place, isWhole);
    hasUsualWidths_ &= !format;
    columns_.push_back({formula, thermo.layout.headingOf(place).value_or(heading), isWhole,
                        format.value_or(NumberFormat(isWhole ? whole : real, true))});
  }
}

void RowPrinter::printHeadings() const {
  std::string text;
  for (const Column& column : columns_) {
    // Padding would line up with no other format, and ASE 3.22 finds its headings only without it.
    const int width = !hasUsualWidths_ ? 1 : column.isWhole ? 11 : 14;
    text += line_ == "yaml"
                ? fmt::format("'{}', ", column.heading)
                : fmt::format("{}{:^{}}", text.empty() ? "" : " ", column.heading, width);
  }
  if (line_ == "one") model_.log.say("{}", text);
  if (line_ == "yaml") model_.log.say("---\nkeywords: [{}]\ndata:", text);
}

void RowPrinter::printRow() const {
  std::string text;
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    const Column& column = columns_[k];
    const double norm = Reference(model_, column.formula).isExtensive() ? normOf(model_) : 1;
    const std::string value = column.format(valueOf(model_, column.formula) / norm + 0.0);
    if (line_ == "one") text += (k > 0 ? " " : "") + value;
    if (line_ == "yaml") text += value + ", ";
    if (line_ == "multi")
      text += fmt::format("{}{:<8} = {} ", k % 3 == 0 ? "\n" : "", column.heading, value);
  }
  if (line_ == "one") model_.log.say("{}", text);
  if (line_ == "yaml") model_.log.say("  - [{}]", text);
  if (line_ == "multi") {
    text.pop_back();
    model_.log.say("------------ Step {:14} ----- CPU = {:12.7g} (sec) -------------{}",
                   model_.clock.step, valueOf(model_, Formula("cpu")), text);
  }
}

void RowPrinter::printEnd() const {
  if (line_ == "yaml") model_.log.say("...");
}

Commands thermoCommands() {
  return {{"thermo", thermoCommand},
          {"thermo_style", thermoStyleCommand},
          {"thermo_modify", thermoModifyCommand}};
}

}  // namespace comd::script
