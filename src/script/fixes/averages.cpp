// The fixes ave/time, ave/atom, ave/histo and ave/correlate.
#include <numeric>

#include "script/fixes/averaging.hpp"
#include "script/model/keywords.hpp"
#include "script/model/references.hpp"

namespace comd::script {
namespace {

/// The references, whose stars can be filled in only once the keywords after them are known.
Names takeSources(Arguments& args, bool ofAtoms) {
  Names words;
  do words.push_back(args.word("a value to average"));
  while (isReference(args.peek()) || (ofAtoms && atomKeywords().contains(args.peek())));
  return words;
}

std::vector<Formula> allExpanded(Model& model, const Names& words, Width width) {
  std::vector<Formula> all;
  for (const std::string& word : words)
    std::ranges::move(expanded(model, word, width), std::back_inserter(all));
  return all;
}

bool takeMode(Arguments& args, bool isVector) {
  return args.take("mode") ? args.oneOf("mode", {"scalar", "vector"}) == "vector" : isVector;
}

struct TimeAverage {
  std::vector<Formula> inputs;
  bool isVector = false;
  std::vector<std::size_t> unaveraged;  // from 0
  Averages averages;
  Values latest, sums, result;  // row after row

  void sample(Model& model, std::int64_t number) {
    for (std::size_t column = 0; column < inputs.size(); ++column) {
      const Values values =
          isVector ? vectorOf(model, inputs[column]) : Values{valueOf(model, inputs[column])};
      if (column == 0) latest.resize(values.size() * inputs.size());
      if (latest.size() != values.size() * inputs.size())
        throw InputError("the vectors to average differ in length");
      for (std::size_t row = 0; row < values.size(); ++row)
        latest[row * inputs.size() + column] = values[row];
    }
    if (number == 0) sums.clear();
    addTo(sums, latest);
  }

  std::string conclude(std::int64_t step, std::int64_t repeats) {
    const std::size_t width = inputs.size();
    result = averages.meanWith(scaled(sums, 1 / static_cast<double>(repeats)));
    std::string text =
        isVector ? fmt::format("{} {}", step, result.size() / width) : std::to_string(step);
    for (std::size_t k = 0; k < result.size(); ++k) {
      if (std::ranges::count(unaveraged, k % width) > 0) result[k] = latest[k];
      if (isVector && k % width == 0) text += fmt::format("\n{}", k / width + 1);
      text += averages.format(result[k]);
    }
    return text + "\n";
  }
};

void aveTimeStyle(Model& model, Arguments& args, ScriptFix& fix) {
  Sampling sampling(args);
  const Names sources = takeSources(args, false);
  const auto own = std::make_shared<TimeAverage>();
  while (args.more()) {
    own->averages.take(args, sampling);
    own->isVector = takeMode(args, own->isVector);
    if (args.take("off")) own->unaveraged.push_back(args.integer("the column", 1) - 1);
  }
  own->inputs = allExpanded(model, sources, own->isVector ? Width::ofArray : Width::ofVector);
  args.done();
  const std::size_t width = own->inputs.size();
  const std::string title = "# Time-averaged data for fix " + fix.id,
                    headings = headingsOf(own->inputs);
  own->averages.open(model, fix,
                     own->isVector ? Names{title, "# TimeStep Number-of-rows", "# Row" + headings}
                                   : Names{title, "# TimeStep" + headings});
  sampling.drive(
      model, fix, [&model, own](std::int64_t number) { own->sample(model, number); },
      [&model, &fix, own, sampling] {
        own->averages.write(fix, own->conclude(model.clock.step, sampling.repeats));
      });
  Quantity& quantity = fix.quantity;
  if (own->isVector) {
    const Quantity* source = Reference(model, own->inputs[0]).quantity;
    quantity.length = width == 1 && source != nullptr ? source->length : 0;
    own->result.resize(source != nullptr ? source->length * width : 0);
    if (width == 1) quantity.vector = [own] { return own->result; };
    if (width > 1) quantity.array = [own, width] { return Array{width, own->result}; };
    quantity.columns = width > 1 ? width : 0;
    return;
  }
  own->result.resize(width);
  quantity.offer(width, [own] { return own->result; });
  std::vector<bool> areExtensive;
  for (const Formula& input : own->inputs)
    areExtensive.push_back(Reference(model, input).isExtensive());
  quantity.isExtensive = [=](std::size_t index) {
    return areExtensive.at(std::clamp<std::size_t>(index, 1, width) - 1);
  };
}

void aveAtomStyle(Model& model, Arguments& args, ScriptFix& fix) {
  const Sampling sampling(args);
  const std::vector<Formula> inputs = takeReferences(model, args, Width::ofAtoms);
  args.done();
  const auto sums = std::make_shared<KeptValues>(), means = std::make_shared<KeptValues>();
  means->offer(model, fix, inputs.size());
  const auto sample = [=, &model, &fix](std::int64_t number) {
    const std::vector<bool> marks = model.specimen.marked(model.group(fix.group));
    std::vector<Values> columns;
    for (const Formula& input : inputs) {
      columns.push_back(scaled(onlyOf(marks, valuesOfAtoms(model, input, marks)),
                               1 / static_cast<double>(sampling.repeats)));
      if (number > 0) addTo(columns.back(), sums->column(model, columns.size() - 1));
    }
    sums->keep(model, columns);
  };
  sampling.drive(model, fix, sample, [=] { *means = std::exchange(*sums, {}); });
}

struct Histogram {
  double low, high;
  std::int64_t bins;
  std::string beyond = "ignore";
  bool isVector = false;
  std::vector<Formula> inputs;
  Averages averages;
  Values counts, result;  // of each bin, and last of the values that were missed
  double least = 1e20, most = -1e20;

  int extra() const { return beyond == "extra" ? 1 : 0; }
  double width() const { return (high - low) / static_cast<double>(bins); }
  std::size_t size() const { return bins + 2 * std::int64_t{extra()}; }

  void sample(Model& model, const std::string& group, std::int64_t number) {
    if (number == 0) counts.assign(size() + 1, 0);
    if (number == 0 && !averages.isRunning()) std::tie(least, most) = std::pair(1e20, -1e20);
    std::vector<std::uint64_t> found(counts.size());
    const auto add = [&](double value) {
      least = std::min(least, value);
      most = std::max(most, value);
      const double bin =
          std::clamp(std::floor((value - low) / width()), 0.0, static_cast<double>(bins - 1));
      const bool isMissed = (value < low || value > high) && beyond == "ignore";
      found[isMissed       ? size()
            : value < low  ? 0
            : value > high ? size() - 1
                           : static_cast<std::size_t>(bin) + extra()] += 1;
    };
    for (const Formula& input : inputs) {
      if (isOfAtoms(model, input)) {
        const std::vector<bool> marks = model.specimen.marked(model.group(group));
        const Values values = valuesOfAtoms(model, input, marks);
        for (std::size_t k = 0; k < values.size(); ++k) marks[k] ? add(values[k]) : void();
      } else if (const Values values =
                     isVector ? vectorOf(model, input) : Values{valueOf(model, input)};
                 model.ranks.isRoot()) {
        std::ranges::for_each(values, add);
      }
    }
    model.ranks.sumInPlace(found);
    addTo(counts, {found.begin(), found.end()});
    least = model.ranks.min(least);
    most = model.ranks.max(most);
  }

  double total() const { return std::accumulate(result.begin(), result.end() - 1, 0.0); }

  Array rows() const {
    Array array{3};
    const double all = total();
    for (std::size_t bin = 0; bin < size(); ++bin) {
      const double middle = low + (static_cast<double>(bin) - extra() + 0.5) * width();
      array.values.insert(array.values.end(), {std::clamp(middle, low, high), result[bin],
                                               all > 0 ? result[bin] / all : 0});
    }
    return array;
  }
};

/// Each with its number.
std::string linesOf(const Array& array, const NumberFormat& format) {
  std::string text;
  for (std::size_t k = 0; k < array.values.size(); ++k)
    text += (k % array.columns == 0 ? fmt::format("\n{}", k / array.columns + 1) : "") +
            format(array.values[k]);
  return text + "\n";
}

void aveHistoStyle(Model& model, Arguments& args, ScriptFix& fix) {
  Sampling sampling(args);
  const auto own = std::make_shared<Histogram>(Histogram{args.number("the lower bound"),
                                                         args.number("the upper bound"),
                                                         args.integer("the number of bins", 1)});
  const Names sources = takeSources(args, true);
  while (args.more()) {
    own->averages.take(args, sampling);
    own->isVector = takeMode(args, own->isVector);
    if (args.take("kind")) args.oneOf("kind", {"global", "peratom"});
    if (args.take("beyond")) own->beyond = args.oneOf("beyond", {"ignore", "end", "extra"});
  }
  own->inputs = allExpanded(model, sources, own->isVector ? Width::ofAtoms : Width::ofVector);
  args.done();
  if (!(own->low < own->high) || own->bins > 10'000'000)
    throw InputError("it needs rising bounds, and 10^7 bins at most");
  own->result.resize(own->size() + 1);
  own->averages.open(model, fix,
                     {"# Histogrammed data for fix " + fix.id,
                      "# TimeStep Number-of-bins Total-counts Missing-counts Min-value Max-value",
                      "# Bin Coord Count Count/Total"});
  fix.quantity.offer(4, [own] {
    return Values{own->total(), own->result.back(), own->least, own->most};
  });
  fix.quantity.array = [own] { return own->rows(); };
  fix.quantity.columns = 3;
  sampling.drive(
      model, fix,
      [&model, &fix, own](std::int64_t number) { own->sample(model, fix.group, number); },
      [&model, &fix, own] {
        own->result = own->averages.sumWith(own->counts);
        own->averages.write(fix, fmt::format("{} {} {}", model.clock.step, own->size(),
                                             fmt::join(fix.quantity.vector(), " ")) +
                                     linesOf(own->rows(), own->averages.format));
      });
}

struct Correlation {
  Sampling sampling;
  std::vector<Formula> inputs;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;  // the earlier input, and the later
  double factor = 1;
  Averages averages;
  std::deque<Values> history;  // the latest first
  Values sums;                 // for each delay: the count, and then each pair's products
  Array result;

  void addLatest() {
    const std::size_t width = pairs.size() + 1;
    sums.resize(sampling.repeats * width);
    for (std::size_t delay = 0; delay < history.size(); ++delay) {
      sums[delay * width] += 1;
      for (std::size_t k = 0; k < pairs.size(); ++k)
        sums[delay * width + 1 + k] += history[delay][pairs[k].first] * history[0][pairs[k].second];
    }
  }

  void sample(Model& model) {
    Values& latest = history.emplace_front();
    for (const Formula& input : inputs) latest.push_back(valueOf(model, input));
    if (std::ssize(history) > sampling.repeats) history.pop_back();
    addLatest();
  }

  std::string conclude(std::int64_t step) {
    std::string text = fmt::format("{} {}\n", step, sampling.repeats);
    result.values.clear();
    for (std::int64_t delay = 0; delay < sampling.repeats; ++delay) {
      const double* row = &sums[delay * (pairs.size() + 1)];
      result.values.insert(result.values.end(),
                           {static_cast<double>(delay * sampling.every), row[0]});
      text += fmt::format("{} {} {}", delay + 1, delay * sampling.every,
                          static_cast<std::int64_t>(row[0]));
      for (std::size_t k = 1; k <= pairs.size(); ++k) {
        result.values.push_back(row[0] > 0 ? factor * row[k] / row[0] : 0);
        text += row[0] > 0 ? averages.format(result.values.back()) : " 0.0";
      }
      text += "\n";
    }
    if (averages.isRunning()) return text;
    history.resize(1);
    sums.clear();
    addLatest();
    return text;
  }
};

void aveCorrelateStyle(Model& model, Arguments& args, ScriptFix& fix) {
  const auto own = std::make_shared<Correlation>(Correlation{Sampling(args)});
  Sampling& sampling = own->sampling;
  own->inputs = takeReferences(model, args, Width::ofVector);
  std::string type = "auto";
  while (args.more()) {
    own->averages.take(args, sampling);
    if (args.take("type"))
      type = args.oneOf("type", {"auto", "upper", "lower", "auto/upper", "auto/lower", "full"});
    if (args.take("prefactor")) own->factor = args.number("the factor");
  }
  args.done();
  if (sampling.frequency % sampling.every != 0 || sampling.repeats > 10'000'000 ||
      own->inputs.size() > 100)
    throw InputError("Nfreq must be a multiple of Nevery, with at most 10^7 delays and 100 values");
  std::string headings = "# Index TimeDelta Ncount";
  for (std::size_t i = 0; i < own->inputs.size(); ++i) {
    for (std::size_t j = 0; j < own->inputs.size(); ++j) {
      if (type != "full" && type.find(i == j ? "auto" : i < j ? "upper" : "lower") == type.npos)
        continue;
      own->pairs.emplace_back(i, j);
      headings += fmt::format(" {}*{}", own->inputs[i].text, own->inputs[j].text);
    }
  }
  own->averages.open(
      model, fix,
      {"# Time-correlated data for fix " + fix.id, "# Timestep Number-of-time-windows", headings});
  const std::size_t columns = fix.quantity.columns = own->pairs.size() + 2;
  own->result = {columns, Values(columns * sampling.repeats)};
  fix.quantity.array = [own] { return own->result; };
  fix.begin = [&model, &fix, &sampling] {
    const std::int64_t first =
        nextMultiple(std::max(model.clock.step, sampling.start) - 1, sampling.every);
    if (fix.next != first + sampling.every) fix.next = first;  // unless the last run has taken it
  };
  fix.takeTurn = [&model, &fix, own] {
    own->sample(model);
    if (fix.next % own->sampling.frequency == 0) own->averages.write(fix, own->conclude(fix.next));
    fix.next += own->sampling.every;
  };
}

}  // namespace

FixStyles averageStyles() {
  return {{"ave/time", aveTimeStyle},
          {"ave/atom", aveAtomStyle},
          {"ave/histo", aveHistoStyle},
          {"ave/correlate", aveCorrelateStyle},
          {"ave/chunk", aveChunkStyle}};
}

}  // namespace comd::script
