#include "script/model/evaluation.hpp"

#include <filesystem>
#include <numbers>
#include <numeric>

#include "formats/text_scanner.hpp"
#include "physics/random.hpp"
#include "script/model/functions.hpp"
#include "script/model/keywords.hpp"
#include "script/model/references.hpp"

namespace comd::script {
namespace {

using FormulaTerm = Formula::Term;

const std::map<std::string, double> constants{{"PI", std::numbers::pi},
                                              {"version", 20250722},
                                              {"yes", 1},
                                              {"on", 1},
                                              {"true", 1},
                                              {"no", 0},
                                              {"off", 0},
                                              {"false", 0}};

/// One number, or one for each atom or entry.
struct Operand {
  Values values;
  bool isEach = false;

  double at(std::size_t k) const { return values[isEach ? k : 0]; }
};

// These functions call each other, and `depth_` bounds that.

class Evaluation {
 public:
  enum class Over { nothing, atoms, entries };

  Evaluation(Model& model, Over over, int depth = 0) : model_(model), over_(over), depth_(depth) {}

  Operand operator()(const Formula& formula) {
    if (depth_ > deepestNesting) throw InputError("{} depends on itself", inQuotes(formula.text));
    std::vector<Operand> stack;
    for (const FormulaTerm& term : formula.terms) {
      const std::vector<Operand> operands(std::make_move_iterator(stack.end() - term.takes),
                                          std::make_move_iterator(stack.end()));
      stack.resize(stack.size() - term.takes);
      const Operand& result = stack.emplace_back(resultOf(term, operands));
      if (!result.isEach && !std::isfinite(result.values[0]))
        throw InputError("in {}, {} gives no finite number", inQuotes(formula.text),
                         inQuotes(term.name));
    }
    return std::move(stack.back());
  }

  double numberOf(const Formula& formula) const { return within(Over::nothing)(formula).values[0]; }

  Values vectorOf(const Formula& formula) const {
    Operand found = within(Over::entries)(formula);
    if (!found.isEach) throw InputError("{} is no vector", inQuotes(formula.text));
    return std::move(found.values);
  }

  std::string textOf(const std::string& name) const {
    const Variable& variable = model_.session.variables[name];
    if (variable.style == "equal") return fmt::format("{:.15g}", numberOf(variable.formula()));
    if (variable.style == "vector")
      return fmt::format("[{}]", fmt::join(vectorOf(variable.formula()), ","));
    if (variable.style == "format")
      return NumberFormat(variable.words[1])(numberOf(Formula("v_" + variable.words[0])));
    if (variable.style == "atom")
      throw InputError("the variable {} has a value for each atom, and no single one", name);
    return variable.text();
  }

 private:
  static Operand one(double number) { return {{number}}; }
  Evaluation within(Over over) const { return {model_, over, depth_ + 1}; }

  Operand resultOf(const FormulaTerm& term, const std::vector<Operand>& operands) {
    if (term.kind == FormulaTerm::Kind::number) return one(term.number);
    if (term.kind == FormulaTerm::Kind::function) return call(term, operands);
    if (term.kind == FormulaTerm::Kind::query) return query(term.name, term.words);
    std::vector<std::size_t> indices;
    for (const Operand& index : operands) {
      if (index.isEach || !(index.values[0] >= 1 && index.values[0] < 0x1p62))
        throw InputError("an index of {} must be one number, from 1", term.name);
      indices.push_back(static_cast<std::size_t>(index.values[0]));
    }
    if (!isReference(term.name)) return keyword(term.name, indices);
    if (term.name[0] == 'v') return variable(term.name.substr(2), indices);
    requirePresent(false, term.name);
    return reference(term.name, indices);
  }

  void requirePresent(bool canBeForeseen, const std::string& name) const {
    if (model_.foreseenStep && !canBeForeseen)
      throw Unsupported(
          "a variable that steers a fix may follow the step and the time, but not {}; for a "
          "constant, write ${{...}} in place of v_...",
          inQuotes(name));
  }

  Operand call(const FormulaTerm& term, const std::vector<Operand>& operands) const {
    const Function function = functionNamed(term.name, term.takes);
    if (term.name == "[]") {
      Operand list{{}, true};
      for (const Operand& entry : operands)
        list.values.push_back(entry.isEach ? NAN : entry.values[0]);
      if (over_ != Over::entries)
        throw InputError("only a variable of the style vector takes a list");
      return list;
    }
    Operand result{{0}, function == nullptr && over_ == Over::atoms};
    if (result.isEach) result.values.resize(model_.specimen.atoms().size());
    for (const Operand& operand : operands) {
      if (operand.isEach && result.isEach && operand.values.size() != result.values.size())
        throw InputError("{} joins vectors of different lengths", inQuotes(term.name));
      if (operand.isEach) result = {Values(operand.values.size()), true};
    }
    std::uint64_t draw = 0;
    if (function == nullptr) {
      requirePresent(false, term.name);
      if (operands[2].isEach) throw InputError("the seed of {}() must be one number", term.name);
      draw = model_.session.variables.nextDraw(bitsOf(operands[2].values[0]));
    }
    for (std::size_t k = 0; k < result.values.size(); ++k) {
      std::array<double, 3> x{};
      for (int place = 0; place < term.takes; ++place) x.at(place) = operands[place].at(k);
      if (function != nullptr) {
        result.values[k] = function(model_, x.data());
        continue;
      }
      StepStream stream(over_ == Over::atoms ? model_.specimen.atoms()[k].id : k, 0, draw);
      result.values[k] = term.name == "normal" ? x[0] + x[1] * gaussian(stream)
                                               : x[0] + (x[1] - x[0]) * stream.uniform();
    }
    return result;
  }

  /// Of the atom that has this id.
  Operand ofAtom(const Operand& all, std::size_t id) const {
    const std::vector<AtomState>& atoms = model_.specimen.atoms();
    const auto atom = std::ranges::lower_bound(atoms, id - 1, {}, &AtomState::id);
    const bool isHere = atom != atoms.end() && atom->id == id - 1;
    if (!model_.ranks.max(isHere)) throw InputError("no atom has the id {}", id);
    return one(model_.ranks.sum(isHere ? all.at(atom - atoms.begin()) : 0));
  }

  static Operand entryOf(const Values& values, std::size_t index, const std::string& name) {
    if (index > values.size())
      throw InputError("{} has only {} entries, and not {}", name, values.size(), index);
    return one(values[index - 1]);
  }

  Operand keyword(const std::string& name, const std::vector<std::size_t>& indices) const {
    if (const auto found = atomKeywords().find(name); found != atomKeywords().end()) {
      requirePresent(false, name);
      if (indices.size() == 1) return ofAtom({found->second.read(model_), true}, indices[0]);
      if (over_ == Over::atoms && indices.empty()) return {found->second.read(model_), true};
      throw InputError("{} has a value for each atom: give the id of one, as in {}[1]", name, name);
    }
    if (!thermoKeywords().contains(name)) requireKnownNames(Formula(name));
    if (!indices.empty()) throw InputError("{} takes no index", name);
    if (constants.contains(name)) return one(constants.at(name));
    const Keyword& found = thermoKeywords().at(name);
    if (model_.foreseenStep) {
      const bool variesTimeStep =
          (name == "dt" || name == "time") &&
          std::ranges::count(model_.fixes, "dt/reset", &ScriptFix::style) > 0;
      requirePresent((found.has(Keyword::ofStep) && !variesTimeStep) ||
                         (found.has(Keyword::ofBox) && !model_.changesBox(name)) ||
                         (found.has(Keyword::ofCount) && !model_.changesAtoms()),
                     name);
    }
    return one(found.read(model_) / (found.has(Keyword::extensive) ? normOf(model_) : 1));
  }

  Operand variable(const std::string& name, const std::vector<std::size_t>& indices) const {
    const Variable& found = model_.session.variables[name];
    if (indices.size() == 1 && found.style == "vector")
      return entryOf(vectorOf(found.formula()), indices[0], "v_" + name);
    if (indices.size() == 1 && found.style == "atom")
      return ofAtom(within(Over::atoms)(found.formula()), indices[0]);
    requirePresent(found.style != "atom", "v_" + name);
    if (!indices.empty()) throw InputError("v_{} takes no such index", name);
    if (found.style == "equal") return one(numberOf(found.formula()));
    if (!found.isFormula())
      return one(numberIn(within(Over::nothing).textOf(name), "the variable " + name));
    if (over_ != (found.style == "atom" ? Over::atoms : Over::entries))
      throw InputError("the variable {} is of the style {}, and has no single value", name,
                       found.style);
    return within(over_)(found.formula());
  }

  Operand reference(const std::string& name, const std::vector<std::size_t>& indices) const {
    const Quantity& source = quantityNamed(model_, name);
    const std::size_t count = indices.size(), last = count > 0 ? indices.back() : 1;
    const std::size_t forAtoms = source.atomColumns > 0 ? 1 : 0;
    const bool hasColumn = source.ofAtoms && (forAtoms == 0 || last <= source.atomColumns);
    const auto column = [&] { return Operand{source.ofAtoms(forAtoms * (last - 1)), true}; };
    if (std::isupper(name[0]) == 0) {
      if (over_ == Over::atoms && hasColumn && count == forAtoms) return column();
      if (over_ == Over::entries && source.vector && count == 0) return {source.vector(), true};
      if (source.array && last <= source.columns &&
          (count == 2 || (over_ == Over::entries && count == 1))) {
        const Array array = source.array();
        Values entries;
        for (std::size_t row = 0; row < array.rows(); ++row)
          entries.push_back(array.values[row * array.columns + last - 1]);
        return count == 1 ? Operand{entries, true} : entryOf(entries, indices[0], name);
      }
      if (source.scalar && count == 0) return one(source.scalar());
      if (source.vector && count == 1) return entryOf(source.vector(), last, name);
    }
    if (hasColumn && count == forAtoms + 1) return ofAtom(column(), indices[0]);
    throw InputError("{} has no {}{} here: it is a mistake, or an output that is not supported",
                     name,
                     over_ == Over::atoms ? "value for each atom"
                     : count == 0         ? "scalar"
                                          : "value",
                     count == 0 ? "" : fmt::format(" [{}]", fmt::join(indices, "][")));
  }

  Operand query(const std::string& name, const Names& words) const {
    const auto word = [&](std::size_t k) { return k < words.size() ? words[k] : ""; };
    Variables& variables = model_.session.variables;
    if (name == "label2type") return one(static_cast<double>(model_.type(word(1)) + 1));
    if (name == "is_os") return one(words[0].find("Linux") != std::string::npos ? 1 : 0);
    if (name == "is_file")
      return one(model_.ranks.max(model_.ranks.isRoot() && std::filesystem::exists(words[0])) ? 1
                                                                                              : 0);
    if (name == "is_defined") return one(isDefined(words[0], word(1)) ? 1 : 0);
    if (name == "extract_setting" && words[0] == "ntypes")
      return one(static_cast<double>(model_.specimen.types.size()));
    if (name == "extract_setting" && words[0] == "triclinic")
      return one(model_.specimen.cell().isTriclinic ? 1 : 0);
    if (name == "extract_setting" && words[0] == "dimension") return one(3);
    if (name == "extract_setting")
      throw unknown("setting", words[0], {"ntypes", "triclinic", "dimension"});

    if (model_.foreseenStep) {  // the run's first call, before its stage, finds these
      requirePresent(
          (name == "count" || name == "mass") && words.size() == 1 && !model_.changesAtoms(),
          name + "()");
      const auto [total, isNew] = model_.span.groupTotals.try_emplace({name, words[0]});
      return one(isNew ? total->second = *groupFunction(model_, name, words) : total->second);
    }
    if (const std::optional<double> value = groupFunction(model_, name, words)) return one(*value);
    if (name == "next") {
      if (!variables[words[0]].isList())
        throw InputError("next() needs a variable that has a next value");
      const Operand value = variable(words[0], {});
      variables.advance(words[0]);
      return value;
    }
    if (name.ends_with("mask")) {
      if (over_ != Over::atoms)
        throw InputError("{}() has a value for each atom, and no single one", name);
      const Selection some = (name[0] == 'g' ? model_.group(words[0]) : Selection{}) &
                             (name != "gmask" ? model_.region(words.back()) : Selection{});
      const std::vector<bool> marks = model_.specimen.marked(some);
      return {{marks.begin(), marks.end()}, true};
    }
    return one(summary(name, vectorOf(Formula(words[0]))));
  }

  bool isDefined(const std::string& kind, const std::string& id) const {
    return (kind == "variable" && model_.session.variables.has(id)) ||
           (kind == "compute" && model_.computes.contains(id)) ||
           (kind == "region" && model_.regions.contains(id)) ||
           (kind == "dump" && model_.dumps.contains(id)) ||
           (kind == "group" &&
            (id == "all" || std::ranges::count(model_.specimen.groups, id) > 0)) ||
           (kind == "fix" && std::ranges::count(model_.fixes, id, &ScriptFix::id) > 0);
  }

  static double summary(const std::string& name, const Values& values) {
    if (values.empty()) return 0;
    const auto count = static_cast<double>(values.size());
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    if (name == "min" || name == "max")
      return name == "min" ? std::ranges::min(values) : std::ranges::max(values);
    if (name == "sum" || name == "ave") return name == "sum" ? sum : sum / count;
    if (name == "trap") return sum - (values.front() + values.back()) / 2;
    double moment = 0;  // the slope of the best straight line, over the entries' numbers
    for (std::size_t k = 0; k < values.size(); ++k)
      moment += values[k] * (static_cast<double>(k) - (count - 1) / 2);
    return count > 1 ? 12 * moment / (count * (count * count - 1)) : 1e20;
  }

  Model& model_;
  Over over_;
  int depth_;
};

}  // namespace

double valueOf(Model& model, const Formula& formula) {
  return Evaluation(model, Evaluation::Over::nothing).numberOf(formula);
}

Values vectorOf(Model& model, const Formula& formula) {
  return Evaluation(model, Evaluation::Over::nothing).vectorOf(formula);
}

Values valuesOfAtoms(Model& model, const Formula& formula, const std::vector<bool>& matter) {
  Operand found = Evaluation(model, Evaluation::Over::atoms)(formula);
  if (!found.isEach) found.values.assign(matter.size(), double{found.values[0]});
  bool isSound = true;
  for (std::size_t k = 0; k < matter.size(); ++k)
    isSound = isSound && (!matter[k] || std::isfinite(found.values[k]));
  if (!model.ranks.min(isSound))
    throw InputError("{} gives no finite number for some atom", inQuotes(formula.text));
  return std::move(found.values);
}

std::string textOf(Model& model, const std::string& variable) {
  return Evaluation(model, Evaluation::Over::nothing).textOf(variable);
}

std::string substituted(Model& model, std::string_view text) {
  return substituted(text, {[&](const std::string& name) { return textOf(model, name); },
                            [&](const std::string& formula, const std::string& format) {
                              return NumberFormat(format)(valueOf(model, Formula(formula)));
                            }});
}

void requireKnownNames(const Formula& formula) {
  for (const FormulaTerm& term : formula.terms) {
    const std::string& name = term.name;
    if (term.kind == FormulaTerm::Kind::function) functionNamed(name, term.takes);
    if (term.kind != FormulaTerm::Kind::name || isReference(name) || constants.contains(name) ||
        thermoKeywords().contains(name) || atomKeywords().contains(name))
      continue;
    Names known;
    for (const auto& entry : thermoKeywords()) known.push_back(entry.first);
    for (const auto& entry : atomKeywords()) known.push_back(entry.first);
    throw unknown("keyword", name, known);
  }
}

}  // namespace comd::script
