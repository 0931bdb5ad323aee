#include "script/output/dump.hpp"

#include "formats/text_scanner.hpp"
#include "script/commands/commands.hpp"
#include "script/model/keywords.hpp"
#include "script/model/references.hpp"

namespace comd::script {
namespace {

Dump& dumpNamed(Model& model, const std::string& id) {
  if (!model.dumps.contains(id)) throw InputError("there is no dump {}", inQuotes(id));
  return *model.dumps.at(id);
}

void dumpCommand(Model& model, Arguments& args) {
  const std::string id = args.word("the dump's name");
  const auto dump = std::make_shared<Dump>(model, args, false);
  if (model.isRehearsal) model.dumps[id] = dump;  // whose style decides what can modify it
  args.done();
  if (!model.dumps.try_emplace(id, dump).second)
    throw InputError("there is a dump {} already", inQuotes(id));
}

void dumpModifyCommand(Model& model, Arguments& args) {
  const std::string id = args.word("the dump");
  dumpNamed(model, id).modify(args);
}

void undumpCommand(Model& model, Arguments& args) {
  const std::string id = args.word("the dump");
  args.done();
  dumpNamed(model, id);
  model.dumps.erase(id);
}

void writeDumpCommand(Model& model, Arguments& args) {
  Dump dump(model, args, true);
  if (args.take("modify")) dump.modify(args);
  args.done();
  dump.write();
  dump.finish();
}

}  // namespace

Dump::Dump(Model& model, Arguments& args, bool isSingle)
    : model_(model), atoms_(model.group(args.word("the group"))) {
  std::string& style = content_.style;
  style = args.oneOf("dump style", {"atom", "custom", "cfg", "xyz", "image", "atom/gz", "custom/gz",
                                    "cfg/gz", "xyz/gz"});
  style = style.substr(0, style.find('/'));
  if (!isSingle) when.every = args.integer("the number of steps", 1);
  path_ = args.word("the file");
  if (path_.ends_with(".zst")) throw unknown("compression", ".zst", {".gz"});
  if (style == "image") {
    Picture::requireFormat(path_);
    picture_.emplace(model, args);
  }
  std::vector<Formula>& columns = content_.columns;
  while ((style == "custom" || style == "cfg") && args.peek() != "modify" && args.more()) {
    for (const char* name : {"element", "typelabel"}) {
      if (args.take(name)) columns.emplace_back("type").text = name;
    }
    std::ranges::move(takeReferences(model, args, Width::ofAtoms), std::back_inserter(columns));
  }
  if (style == "custom" && columns.empty()) throw InputError("it needs some columns");
  const std::string headings = headingsOf(columns) + " ";
  if (style == "cfg" && !headings.starts_with(" mass type xs ys zs ") &&
      !headings.starts_with(" mass type xsu ysu zsu "))
    throw InputError(
        "its columns must start with mass type xs ys zs, or with mass type xsu ysu zsu");
}

void Dump::modify(Arguments& args) {
  while (args.more()) {
    content_.layout.take(args);
    if (picture_) picture_->take(args);
    if (args.take("every")) when = Recurrence(args);
    if (args.take("delay")) delay_ = args.integer("the step");
    if (args.take("pad")) digits_ = args.integer("the number of digits");
    if (args.take("region"))
      region_ = args.take("none") ? Selection{} : model_.region(args.word("the region"));
    if (args.take("skip")) skipper_ = args.word("the variable");
    if (args.take("sort"))
      args.oneOf(
          "order",
          {"id", "off", content_.columns.empty() || content_.columns[0].text == "id" ? "1" : "id"});
    if (args.take("thresh")) takeCondition(args);
    if (args.take("types"))
      content_.hasLabels = args.oneOf("types", {"numeric", "labels"}) == "labels";
    for (const auto& [keyword, answer] : {std::pair("append", &appends_),
                                          {"first", &beginsAtOnce_},
                                          {"scale", &content_.isScaled},
                                          {"image", &content_.hasImages},
                                          {"header", &content_.hasHeader},
                                          {"time", &content_.hasTime},
                                          {"units", &content_.hasUnits}}) {
      if (args.take(keyword)) *answer = args.yesOrNo();
    }
    if (args.take("element")) {
      if (model_.isRehearsal) throw Rehearsed{};  // which does not know the number of types
      content_.elements.resize(model_.specimen.types.size());
      for (std::string& element : content_.elements)
        element = args.word("an element for each type");
    }
    for (const char* keyword :
         {"flush", "buffer", "pbc", "balance", "nfile", "fileper", "compression_level"})
      args.passOver(keyword);
    args.takeOnly("triclinic/general", "no");
  }
}

void Dump::takeCondition(Arguments& args) {
  if (args.take("none")) return conditions_.clear();
  const std::string attribute = args.word("the attribute"),
                    sign = args.oneOf("operator", comparisons);
  if (args.peek() == "LAST") throw Unsupported("a threshold must be a number");
  requireKnownNames(conditions_.emplace_back(
      fmt::format("{} {} {}", attribute, sign, args.number("the threshold"))));
}

void Dump::open() {
  if (!file_)
    file_ = std::make_unique<FrameFile>(
        model_.ranks, numberedPath(path_, model_.clock.step, digits_, "0"), appends_);
}

void Dump::beginRun() {
  if (path_.find('*') == path_.npos && !picture_) open();
  when.plan(model_, true);
  if (beginsAtOnce_ && !lastStep_) write();
}

void Dump::write() {
  const std::int64_t step = model_.clock.step;
  if (step < delay_ || lastStep_ == step ||
      (!skipper_.empty() && valueOf(model_, Formula(skipper_)) != 0))
    return;
  std::vector<bool> marks = model_.specimen.marked(atoms_ & region_);
  for (const Formula& condition : conditions_) {
    const Values holds = onlyOf(marks, valuesOfAtoms(model_, condition, marks));
    marks.assign(holds.begin(), holds.end());
  }
  lastStep_ = step;
  if (picture_) return picture_->write(numberedPath(path_, step, digits_, "0"), marks);
  auto frame =
      frameOf(model_, content_, marks, path_.ends_with(".bin") || path_.ends_with(".lammpsbin"));
  content_.hasUnits = false;  // only the first frame has them
  if (path_.find('*') != path_.npos) {
    finish();
    file_.reset();
  }
  open();
  writing([&] { file_->write(std::move(frame)); });
}

void Dump::finish() {
  if (file_) writing([&] { file_->finish(); });
}

Commands dumpCommands() {
  return {{"dump", dumpCommand},
          {"dump_modify", dumpModifyCommand},
          {"undump", undumpCommand},
          {"write_dump", writeDumpCommand}};
}

}  // namespace comd::script
