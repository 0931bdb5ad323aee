#include "script/model/model.hpp"

#include "formats/text_scanner.hpp"
#include "parts/groups.hpp"
#include "parts/monte_carlo.hpp"
#include "script/commands/commands.hpp"
#include "script/model/evaluation.hpp"
#include "script/model/keywords.hpp"

namespace comd::script {

Recurrence::Recurrence(Arguments& args) {
  if (args.peek().starts_with("v_")) {
    variable = args.word("").substr(2);
  } else {
    every = args.integer("the number of steps");
  }
}

void Recurrence::plan(Model& model, bool isAtStart) {
  const std::int64_t step = model.clock.step;
  if (variable.empty())
    return void(next = every > 0 ? nextMultiple(isAtStart ? step - 1 : step, every) : never);
  const double named = valueOf(model, Formula("v_" + variable));
  next = static_cast<std::int64_t>(std::min(named, 1e18));
  if (next <= step)
    throw InputError("the variable {} names the step {}, which does not lie ahead", variable,
                     named);
}

Model::Model(Session& session, bool isRehearsal) : session(session), isRehearsal(isRehearsal) {
  if (isRehearsal) {
    specimen.setCell({.high = {1, 1, 1}, .isTriclinic = true});
    return;
  }
  forces = remembered(specimen.changes, [this] {
    return tableOf(*this, *atomKeywords().at("fx").onBackend(*this).compute);
  });
  defineCompute(*this, {"thermo_temp", "all", "temp"});
  defineCompute(*this, {"thermo_press", "all", "pressure", "thermo_temp"});
  defineCompute(*this, {"thermo_pe", "all", "pe"});
}

Model::~Model() = default;

std::uint32_t Model::groupBit(const std::string& name) const {
  if (name == "all" || isRehearsal) return 0;
  const std::uint32_t bit = comd::groupBit(specimen.groups, name);
  if (bit == 0) throw InputError("there is no group {}", inQuotes(name));
  return bit;
}

Selection Model::group(const std::string& name) const {
  return groupBit(name) == 0 ? Selection{} : Selection::group(name);
}

const Selection& Model::region(const std::string& name) const {
  static const Selection anywhere;
  if (isRehearsal) return anywhere;
  if (!regions.contains(name)) throw InputError("there is no region {}", inQuotes(name));
  return regions.at(name);
}

Quantity& Model::compute(const std::string& id) {
  if (!isRehearsal && !computes.contains(id))
    throw InputError("there is no compute {}", inQuotes(id));
  return computes[id];
}

Quantity& Model::thermometer(const std::string& id) {
  if (!compute(id).thermometer)
    throw InputError("the compute {} gives no temperature", inQuotes(id));
  return compute(id);
}

ScriptFix& Model::fix(const std::string& id) {
  const auto found = std::ranges::find(fixes, id, &ScriptFix::id);
  if (found != fixes.end()) return **found;
  if (!isRehearsal) throw InputError("there is no fix {}", inQuotes(id));
  return *fixes.emplace_back(std::make_shared<ScriptFix>());
}

Range Model::types(const std::string& word) const {
  if (isRehearsal) return {"1", 1, ""};
  specimen.cell();
  const auto labelled = std::ranges::find(specimen.types, word, &AtomType::label);
  const bool isLabel = labelled != specimen.types.end() && !word.empty();
  return {isLabel ? std::to_string(labelled - specimen.types.begin() + 1) : word,
          std::ssize(specimen.types), "a type"};
}

std::size_t Model::type(const std::string& word) const {
  const Range range = types(word);
  if (range.first != range.last) throw InputError("{} is more than one type", inQuotes(word));
  return range.first - 1;
}

Parts Model::partsOf(const ScriptFix& fix) {
  if (!span.isRunning) return fix.last;
  Parts own;
  for (const auto& part : specimen.header().settings.parts) {
    if (std::ranges::count(fix.parts, part->name, &Part::name) > 0) own.push_back(part);
  }
  return own.empty() ? fix.last : own;
}

void Model::settleKinds() {
  specimen.settleKinds(std::ranges::any_of(
      fixes, [](const auto& fix) { return fix->template holds<MonteCarlo>(); }));
}

Anchor Model::anchorFor(const std::string& name) {
  const auto restarted = restartedAnchors.extract(name);
  return restarted ? restarted.mapped() : specimen.anchor();
}

bool Model::changesBox(const std::string& keyword) const {
  const bool isOfOneAxis =
      keyword.size() == 2 ? keyword[0] == 'l' : keyword.ends_with("lo") || keyword.ends_with("hi");
  for (int k = 0; k < componentCount; ++k) {
    if (isOfOneAxis && keyword.find(componentNames[k]) == keyword.npos) continue;
    if (k < 3 && specimen.cell().faces[k].find_first_of("sm") != std::string::npos) return true;
    for (const auto& fix : fixes) {
      if (!fix->parts.empty() && fix->parts[0]->role().reshapes[k]) return true;
    }
  }
  return false;
}

bool Model::changesAtoms() const {
  return std::ranges::any_of(fixes, [](const auto& fix) { return fix->template holds<Edit>(); });
}

}  // namespace comd::script
