#include "script/model/references.hpp"

#include "script/model/evaluation.hpp"
#include "script/model/keywords.hpp"

namespace comd::script {

Quantity& quantityNamed(Model& model, const std::string& name) {
  return std::tolower(name[0]) == 'c' ? model.compute(name.substr(2))
                                      : model.fix(name.substr(2)).quantity;
}

bool isReference(std::string_view name) {
  return name.size() > 2 && name[1] == '_' && std::string_view("cfvCF").find(name[0]) != name.npos;
}

bool isOfAtoms(Model& model, const Formula& formula) {
  const std::string& name = formula.terms.back().name;
  if (name.starts_with("v_")) return model.session.variables[name.substr(2)].style == "atom";
  return isReference(name) ? quantityNamed(model, name).ofAtoms != nullptr
                           : atomKeywords().contains(name);
}

Reference::Reference(Model& model, const Formula& formula) {
  const std::vector<Formula::Term>& terms = formula.terms;
  const std::string& name = terms.back().name;
  const bool hasIndex = terms.size() == 2 && terms[0].kind == Formula::Term::Kind::number &&
                        terms[0].number >= 1 && terms[0].number < 1e9;
  if (!isReference(name) || name[0] == 'v' || (terms.size() > 1 && !hasIndex)) return;
  quantity = &quantityNamed(model, name);
  index = hasIndex ? static_cast<std::size_t>(terms[0].number) : 0;
}

std::optional<BackendColumn> backendColumnOf(Model& model, const Formula& formula) {
  const auto keyword = atomKeywords().find(formula.text);
  if (keyword != atomKeywords().end() && keyword->second.onBackend)
    return keyword->second.onBackend(model);
  const auto [source, index] = Reference(model, formula);
  if (source == nullptr || !source->onBackend || index > source->atomColumns ||
      (index == 0 && source->atomColumns > 0))
    return {};
  return source->onBackend(std::max<std::size_t>(index, 1) - 1);
}

std::vector<Formula> expanded(Model& model, const std::string& word, Width width) {
  const std::size_t open = word.rfind('[');
  const bool isRange =
      open != word.npos && word.ends_with(']') && word.find('*', open) != word.npos;
  const std::string stem = isRange ? word.substr(0, open) : word;
  const Formula plain(stem);
  requireKnownNames(plain);
  if (model.isRehearsal) return {plain};
  const Quantity* source = Reference(model, plain).quantity;
  if (stem.starts_with("v_")) model.session.variables[plain.terms.back().name.substr(2)];
  if (!isRange) return {plain};
  const std::size_t count = source == nullptr         ? vectorOf(model, plain).size()
                            : width == Width::ofAtoms ? source->atomColumns
                            : width == Width::ofArray ? source->columns
                                                      : source->length;
  const Range range(word.substr(open + 1, word.size() - open - 2), static_cast<std::int64_t>(count),
                    "an index of " + stem);
  std::vector<Formula> each;
  for (std::int64_t index = range.first; index <= range.last; ++index)
    each.emplace_back(fmt::format("{}[{}]", stem, index));
  return each;
}

std::vector<Formula> takeReferences(Model& model, Arguments& args, Width width) {
  std::vector<Formula> all;
  while (isReference(args.peek()) ||
         (width == Width::ofAtoms && atomKeywords().contains(args.peek())))
    std::ranges::move(expanded(model, args.word(""), width), std::back_inserter(all));
  return all;
}

}  // namespace comd::script
