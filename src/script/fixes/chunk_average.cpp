// The fix ave/chunk.
#include "script/fixes/averaging.hpp"
#include "script/model/keywords.hpp"
#include "script/model/references.hpp"

namespace comd::script {
namespace {

class ChunkAverage {
 public:
  ChunkAverage(Model& model, Arguments& args, ScriptFix& fix)
      : sampling(args), model_(model), fix_(fix), compute_(args.word("the compute of the chunks")) {
    const std::map<std::string, std::string> summed{
        {"temp", "mass*(vx*vx+vy*vy+vz*vz)"}, {"density/number", "1"}, {"density/mass", "mass"}};
    while (args.more()) {
      for (const auto& [name, formula] : summed) {
        if (args.take(name)) inputs_.emplace_back(name, formula);
      }
      for (const Formula& formula : takeReferences(model, args, Width::ofAtoms))
        inputs_.emplace_back(formula.text, formula);
      averages_.take(args, sampling);
      if (args.take("norm")) norm_ = args.oneOf("norm", {"all", "sample", "none"});
      if (args.take("adof")) atomDegrees_ = args.number("the degrees of freedom");
      if (args.take("cdof")) chunkDegrees_ = args.number("the degrees of freedom");
    }
    args.done();
    axes_ = source().chunkAxes;
    std::string headings = "# Chunk";
    for (std::size_t axis = 1; axis <= axes_; ++axis) headings += fmt::format(" Coord{}", axis);
    headings += " Ncount";
    for (const auto& input : inputs_) headings += " " + input.first;
    averages_.open(model, fix,
                   {fmt::format("# Chunk-averaged data for fix {} and group {}", fix.id, fix.group),
                    "# Timestep Number-of-chunks Total-count", headings});
    result.columns = axes_ + width();
  }

  Sampling sampling;
  Array result;

  void sample(std::int64_t number) {
    if (number == 0) {  // the bins stay as they are until the output
      chunks_ = source().chunks();
      sums_.clear();
    }
    const std::vector<bool> marks = model_.specimen.marked(model_.group(fix_.group));
    const std::vector<int> bins = chunks_.ofEachAtom();
    Values found(chunks_.count * width());
    for (std::size_t column = 0; column < width(); ++column) {
      const Values values = column == 0 ? Values(marks.size(), 1)
                                        : valuesOfAtoms(model_, inputs_[column - 1].second, marks);
      const Values sums = exactSums(
          values, [&](std::size_t k) { return marks[k] ? bins[k] : -1; }, chunks_.count,
          model_.ranks);
      for (std::size_t chunk = 0; chunk < sums.size(); ++chunk)
        found[chunk * width() + column] = sums[chunk];
    }
    addTo(sums_, norm_ == "all" ? found : normalized(found));
  }

  void conclude() {
    const Values mean = scaled(sums_, 1 / static_cast<double>(sampling.repeats));
    const Values shown = averages_.meanWith(norm_ == "all" ? normalized(mean) : mean);
    std::string lines;
    double total = 0;
    result.values.clear();
    for (std::size_t chunk = 0; chunk < chunks_.count; ++chunk) {
      lines += fmt::format("  {}", chunk + 1);
      for (std::size_t axis = 0; axis < axes_; ++axis)
        lines += fmt::format(" {:g}", result.values.emplace_back(chunks_.middle(chunk, axis)));
      for (std::size_t column = 0; column < width(); ++column) {
        const double value = result.values.emplace_back(shown[chunk * width() + column]);
        lines += column == 0 ? fmt::format(" {:g}", value) : averages_.format(value);
      }
      total += shown[chunk * width()] * averages_.count();
      lines += "\n";
    }
    averages_.write(fix_,
                    fmt::format("{} {} {}\n", model_.clock.step, chunks_.count, total) + lines);
  }

 private:
  /// The count, and then each input.
  std::size_t width() const { return inputs_.size() + 1; }

  Quantity& source() const {
    Quantity& quantity = model_.compute(compute_);
    if (!quantity.chunks) throw InputError("the compute {} is no chunk/atom", compute_);
    return quantity;
  }

  Values normalized(Values sums) const {
    const Units& units = model_.units;
    const double volume = source().chunks().volume;
    const double degreeOfHeat =
        Units::boltzmann * units.temperature / (units.mass * units.velocity() * units.velocity());
    for (std::size_t k = 0; k < sums.size(); ++k) {
      if (k % width() == 0) continue;
      const double count = sums[k - k % width()];
      const std::string& name = inputs_[k % width() - 1].first;
      const double divisor = name == "temp" ? (chunkDegrees_ + atomDegrees_ * count) * degreeOfHeat
                             : name == "density/number" ? volume
                             : name == "density/mass"   ? volume * units.density
                             : norm_ == "none"          ? 1
                                                        : count;
      sums[k] = count > 0 && divisor > 0 ? sums[k] / divisor : 0;
    }
    return sums;
  }

  Model& model_;
  ScriptFix& fix_;
  std::string compute_, norm_ = "all";
  std::vector<std::pair<std::string, Formula>> inputs_;  // with their headings
  double atomDegrees_ = 3, chunkDegrees_ = 0;
  std::size_t axes_ = 0;
  Averages averages_;
  Chunks chunks_{};
  Values sums_;
};

}  // namespace

void aveChunkStyle(Model& model, Arguments& args, ScriptFix& fix) {
  const auto own = std::make_shared<ChunkAverage>(model, args, fix);
  own->sampling.drive(
      model, fix, [own](std::int64_t number) { own->sample(number); }, [own] { own->conclude(); });
  fix.quantity.array = [own] { return own->result; };
  fix.quantity.columns = own->result.columns;
}

}  // namespace comd::script
