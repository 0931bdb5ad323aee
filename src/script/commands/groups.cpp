// The command group.
#include "parts/groups.hpp"
#include "formats/text_scanner.hpp"
#include "script/commands/commands.hpp"
#include "script/model/evaluation.hpp"

namespace comd::script {
namespace {

using NumberTest = std::function<bool(std::int64_t)>;

/// A comparison, or a list of numbers and of ranges such as 1:99 or 1:99:2.
NumberTest readNumberTest(const Model& model, Arguments& args, bool isOfTypes) {
  const auto numberOf = [&](const std::string& word) {
    if (isOfTypes && !isNumber(word)) return static_cast<std::int64_t>(model.type(word)) + 1;
    return Arguments({word}, false).integer("a number");
  };
  if (args.take("<>")) {
    const std::int64_t low = numberOf(args.word("a number")),
                       high = numberOf(args.word("a number"));
    return [=](std::int64_t number) { return number >= low && number <= high; };
  }
  if (std::ranges::count(comparisons, args.peek()) > 0) {
    const std::string sign = args.word("");
    return [=, bound = static_cast<double>(numberOf(args.word("a number")))](std::int64_t number) {
      return compared(static_cast<double>(number), sign, bound);
    };
  }
  std::vector<std::int64_t> singles;
  std::vector<std::array<std::int64_t, 3>> ranges;
  for (std::string word : args.rest()) {
    std::ranges::replace(word, ':', ' ');
    std::vector<std::int64_t> numbers;
    for (const std::string_view part : splitWords(word))
      numbers.push_back(numberOf(std::string(part)));
    if (numbers.size() == 1) singles.push_back(numbers[0]);
    if (numbers.size() > 1)
      ranges.push_back(
          {numbers[0], numbers[1], numbers.size() > 2 ? std::max<std::int64_t>(numbers[2], 1) : 1});
  }
  std::ranges::sort(singles);
  return [=](std::int64_t number) {
    return std::ranges::binary_search(singles, number) ||
           std::ranges::any_of(ranges, [&](const auto& range) {
             return number >= range[0] && number <= range[1] && (number - range[0]) % range[2] == 0;
           });
  };
}

std::function<std::vector<bool>()> readMembers(Model& model, const std::string& style,
                                               Arguments& args) {
  if (style == "variable")
    return [&model, name = args.word("the variable")] { return markedBy(model, name); };
  if (style == "type" || style == "id") {
    return [&model, style, holds = readNumberTest(model, args, style == "type")] {
      std::vector<bool> marks;
      for (const AtomState& atom : model.specimen.atoms())
        marks.push_back(
            holds(static_cast<std::int64_t>(style == "type" ? atom.species : atom.id) + 1));
      return marks;
    };
  }
  Selection some = ~Selection{};
  if (style == "region") some = model.region(args.word("the region"));
  if (style == "union" || style == "subtract" || style == "intersect") {
    some = model.group(args.word("a group"));
    for (const std::string& name : args.rest()) {
      const Selection other = model.group(name);
      some = style == "union" ? some | other : some & (style == "subtract" ? ~other : other);
    }
  }
  return [&model, some] { return model.specimen.marked(some); };
}

void groupCommand(Model& model, Arguments& args) {
  const std::string name = args.word("the group's name");
  const std::string style =
      args.oneOf("group style", {"region", "type", "id", "variable", "union", "subtract",
                                 "intersect", "empty", "clear", "delete"});
  const auto members = readMembers(model, style, args);
  args.done();
  const bool empties = style == "clear" || style == "delete";
  if (empties && model.groupBit(name) == 0) throw InputError("the group all cannot be emptied");
  if (style == "delete" && std::ranges::count(model.fixes, name, &ScriptFix::group) > 0)
    throw InputError("a fix still acts on the group {}", inQuotes(name));
  const std::vector<bool> joins = members();
  const std::uint32_t bit = makeGroup(model, name);
  std::vector<AtomState>& atoms = model.specimen.changeAtoms();
  for (std::size_t k = 0; k < atoms.size(); ++k)
    atoms[k].groups = empties ? atoms[k].groups & ~bit : atoms[k].groups | (joins[k] ? bit : 0);
  if (style != "delete")
    return model.log.say("{} atoms in group {}",
                         countMarked(model.specimen.marked(model.group(name)), model.ranks), name);
  dropGroup(model.specimen.groups, name);
}

}  // namespace

std::uint32_t makeGroup(Model& model, const std::string& name) {
  if (name.empty()) throw InputError("a group needs a name");
  if (name != "all") addGroup(model.specimen.groups, name);
  return model.groupBit(name);
}

std::vector<bool> markedBy(Model& model, const std::string& variable) {
  const Values values = valuesOfAtoms(model, Formula("v_" + variable), model.specimen.marked({}));
  return {values.begin(), values.end()};
}

Commands groupCommands() { return {{"group", groupCommand}}; }

}  // namespace comd::script
