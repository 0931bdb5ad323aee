// The computes that give some numbers for a whole group.
#include "parts/computes/force_between.hpp"
#include "parts/computes/heat_flux.hpp"
#include "parts/computes/kinetic_energy.hpp"
#include "parts/computes/msd.hpp"
#include "parts/computes/potential_energy.hpp"
#include "parts/computes/rdf.hpp"
#include "parts/computes/stress.hpp"
#include "script/computes/styles.hpp"
#include "script/model/references.hpp"

namespace comd::script {
namespace {

Values componentsOf(const Triangle& tensor, double unit) {
  Values components;
  for (int k = 0; k < componentCount; ++k) components.push_back(tensor[k] / unit);
  return components;
}

void offerTemperature(Model& model, Quantity& quantity, const Thermometer& meter) {
  quantity.thermometer = meter;
  const auto reading = [&](bool withTensor) {
    return remembered(model.specimen.changes, [&model, &quantity, withTensor] {
      model.specimen.requireMasses();
      return warmthOf(model.specimen, quantity.thermometer.value(), withTensor);
    });
  };
  quantity.warmth = [plain = reading(false), full = reading(true)](bool withTensor) {
    return withTensor ? full() : plain();
  };
  quantity.scalar = [&] {
    return quantity.warmth(false).temperature({.convention = Convention::lammps}) /
           model.units.temperature;
  };
  quantity.vector = [&] { return componentsOf(quantity.warmth(true).flux, model.units.energy); };
  quantity.length = componentCount;
  quantity.isExtensive = [](std::size_t index) { return index > 0; };
}

void tempStyle(Model& model, Arguments& /*args*/, const NewCompute& made) {
  offerTemperature(model, made.quantity, {made.atoms});
}

void tempComStyle(Model& model, Arguments& /*args*/, const NewCompute& made) {
  offerTemperature(model, made.quantity, {.atoms = made.atoms, .withoutFlow = true});
}

void tempPartialStyle(Model& model, Arguments& args, const NewCompute& made) {
  offerTemperature(model, made.quantity,
                   {.atoms = made.atoms, .axes = {args.yesOrNo(), args.yesOrNo(), args.yesOrNo()}});
}

void tempRegionStyle(Model& model, Arguments& args, const NewCompute& made) {
  offerTemperature(model, made.quantity, {made.atoms, model.region(args.word("the region"))});
}

/// As in LAMMPS, the pairs' part is that of the last row, whatever has been done since.
void pressureStyle(Model& model, Arguments& args, const NewCompute& made) {
  Quantity& quantity = made.quantity;
  if (!args.take("NULL")) quantity.temperature = args.word("the compute of the temperature");
  const Contributions counted(args);
  args.done();
  if (counted.ofMotion && quantity.temperature.empty())
    throw InputError("its kinetic part needs the compute of a temperature");
  quantity.isWholePressure = counted.ofMotion && counted.ofPairs;
  const auto motion = [&model, &quantity, counted](bool withTensor) {
    return counted.ofMotion ? model.thermometer(quantity.temperature).warmth(withTensor) : Warmth{};
  };
  const auto unit = [&model] { return model.specimen.cell().volume() * model.units.pressure; };
  quantity.scalar = [=, &model] {
    const double virial = counted.ofPairs ? model.specimen.lastSimulation().now().virial : 0;
    const Warmth warmth = motion(false);
    return ((warmth.degrees > 0 ? 2 * warmth.kinetic : 0) - virial) / (3 * unit());
  };
  const auto virial = remembered(model.specimen.forceChanges,
                                 [&model] { return model.specimen.lastSimulation().virial(); });
  quantity.vector = [=] {
    return componentsOf(motion(true).flux - (counted.ofPairs ? virial() : Triangle{}), unit());
  };
  quantity.length = componentCount;
}

void peStyle(Model& model, Arguments& args, const NewCompute& made) {
  const bool countsFixes = args.empty() || args.peek() == "fix";
  made.quantity.scalar = [&model, countsFixes, counted = Contributions(args)] {
    double energy =
        counted.ofPairs ? model.specimen.lastSimulation().now().potential / model.units.energy : 0;
    for (const auto& fix : model.fixes)
      energy += countsFixes && fix->countsEnergy ? fix->quantity.scalar() : 0;
    return energy;
  };
  made.quantity.makeExtensive();
}

void keStyle(Model& model, Arguments& /*args*/, const NewCompute& made) {
  made.quantity.scalar = [&model, group = made.group] {
    return *groupFunction(model, "ke", {group});
  };
  made.quantity.makeExtensive();
}

void gyrationStyle(Model& model, Arguments& /*args*/, const NewCompute& made) {
  made.quantity.scalar = [&model, group = made.group] {
    return *groupFunction(model, "gyration", {group});
  };
}

void offerVector(Model& model, Quantity& quantity, std::size_t length,
                 const std::function<Values()>& work) {
  quantity.vector = remembered(model.specimen.changes, work);
  quantity.length = length;
}

void comStyle(Model& model, Arguments& /*args*/, const NewCompute& made) {
  offerVector(model, made.quantity, 3, [&model, atoms = made.atoms] {
    const Vec3 center = centerOfMass(model.specimen, atoms) * (1 / model.units.length);
    return Values{center.x, center.y, center.z};
  });
}

void momentumStyle(Model& model, Arguments& /*args*/, const NewCompute& made) {
  offerVector(model, made.quantity, 3, [&model, atoms = made.atoms] {
    const auto flux = model.specimen.sum(atoms, ReadFlux{});
    const double unit = model.units.mass * model.units.velocity();
    return Values{flux[3] / unit, flux[4] / unit, flux[5] / unit};
  });
  made.quantity.makeExtensive();
}

Values sumsOf(Model& model, const Compute& compute, double unit) {
  Values sums;
  model.specimen.inspect(compute, [&](Meter& meter) { sums = compute.sums(meter); });
  for (double& sum : sums) sum /= unit;
  return sums;
}

void msdStyle(Model& model, Arguments& args, const NewCompute& made) {
  auto msd = std::make_shared<computes::Msd>();
  bool averages = false;
  while (args.more()) {
    if (args.take("com")) msd->withoutDrift = args.yesOrNo();
    if (args.take("average")) averages = args.yesOrNo();
  }
  args.done();
  Specimen& specimen = model.specimen;
  specimen.changes += averages ? 1 : 0;  // no other may share an anchor that moves
  made.quantity.anchor = model.anchorFor("c_" + made.id);
  specimen.changes += averages ? 1 : 0;
  msd->atoms = made.atoms;
  msd->memory = *made.quantity.anchor;
  offerVector(model, made.quantity, 4,
              [&model, msd, averages, calls = std::make_shared<std::int64_t>()] {
                if (averages && (*calls)++ > 0) {
                  model.specimen.inspect(*msd, [&](Meter& meter) { msd->sample(meter); });
                  model.specimen.forgetHostCopy();
                }
                return sumsOf(model, *msd, model.units.length * model.units.length);
              });
}

void groupGroupStyle(Model& model, Arguments& args, const NewCompute& made) {
  computes::ForceBetween between;
  between.atoms = made.atoms;
  between.others = model.group(args.word("the other group"));
  while (args.more()) {
    args.takeOnly("pair", "yes");
    args.takeOnly("kspace", "no");
    args.passOver("boundary");
  }
  offerVector(model, made.quantity, 3,
              [&model, between] { return sumsOf(model, between, model.units.force()); });
  made.quantity.makeExtensive();
}

void heatFluxStyle(Model& model, Arguments& args, const NewCompute& made) {
  const Names sources{args.word("the compute ke/atom"), args.word("the compute pe/atom"),
                      args.word("the compute stress/atom")};
  args.done();
  const auto sourceOf = [&](std::size_t k) {
    const Quantity& source = model.compute(sources[k]);
    return source.onBackend ? source.onBackend(0).compute : nullptr;
  };
  const auto stress = std::dynamic_pointer_cast<computes::Stress>(sourceOf(2));
  if (!std::dynamic_pointer_cast<computes::KineticEnergy>(sourceOf(0)) ||
      !std::dynamic_pointer_cast<computes::PotentialEnergy>(sourceOf(1)) || !stress ||
      stress->kinetic)
    throw InputError("it needs a compute ke/atom, a pe/atom and a stress/atom NULL virial");
  computes::HeatFlux flux;
  flux.atoms = made.atoms;
  offerVector(model, made.quantity, 6, [&model, flux] {
    return sumsOf(model, flux, model.units.energy * model.units.velocity());
  });
  made.quantity.makeExtensive();
}

void rdfStyle(Model& model, Arguments& args, const NewCompute& made) {
  computes::Rdf rdf;
  rdf.name = made.id;
  rdf.bins = args.integer("the number of bins", 1);
  std::vector<std::pair<Range, Range>> pairs;
  while (!args.empty() && args.peek() != "cutoff") {
    const Range centers = model.types(args.word("a type"));
    pairs.emplace_back(centers, model.types(args.word("a second type")));
  }
  if (args.take("cutoff")) rdf.cutoff = args.number("the cutoff") * model.units.length;
  args.done();
  if (pairs.empty()) pairs.emplace_back(model.types("*"), model.types("*"));
  const std::size_t columns = made.quantity.columns = 1 + 2 * pairs.size();
  made.quantity.array = remembered(model.specimen.changes, [=, &model, atoms = made.atoms] {
    Array array{columns};
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
      computes::Rdf one = rdf;
      one.atoms = atoms & ofTypes(model, pairs[pair].first);
      one.neighbors = atoms & ofTypes(model, pairs[pair].second);
      const Values rows = sumsOf(model, one, 1);
      array.values.resize(rows.size() / 3 * columns);
      for (std::size_t bin = 0; bin < array.rows(); ++bin) {
        array.values[bin * columns] = rows[3 * bin] / model.units.length;
        std::copy_n(&rows[3 * bin + 1], 2, &array.values[bin * columns + 1 + 2 * pair]);
      }
    }
    return array;
  });
}

/// `mode` is min, max, or sum or ave with perhaps sq or abs after it.
double reduced(Model& model, const Formula& input, const Selection& atoms,
               const std::string& mode) {
  Summary summary;
  double total = 0, unit = 1;
  if (const std::optional<BackendColumn> column =
          mode.size() == 3 ? backendColumnOf(model, input) : std::nullopt) {
    summary = summaryOf(model, *column, atoms);
    total = summary.total.value();
    unit = column->unit;
  } else {
    const std::vector<bool> marks = model.specimen.marked(atoms);
    Values values = valuesOfAtoms(model, input, marks);
    for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = mode.ends_with("sq")    ? values[k] * values[k]
                  : mode.ends_with("abs") ? std::abs(values[k])
                                          : values[k];
      if (marks[k]) summary.merge({.count = 1, .least = values[k], .most = values[k]});
    }
    summary = model.ranks.merged(summary);
    total = exactSums(
        values, [&](std::size_t k) { return marks[k] ? 0 : -1; }, 1, model.ranks)[0];
  }
  if (mode[0] == 'm')
    return std::clamp((mode[1] == 'i' ? summary.least : summary.most) / unit, -1e20, 1e20);
  return total / unit / (mode[0] == 'a' ? std::max(1.0, static_cast<double>(summary.count)) : 1);
}

void reduceStyle(Model& model, Arguments& args, const NewCompute& made) {
  const std::string mode = args.oneOf("mode", {"sum", "min", "max", "ave", "sumsq", "avesq",
                                               "sumabs", "aveabs", "minabs", "maxabs"});
  const std::vector<Formula> inputs = takeReferences(model, args, Width::ofAtoms);
  args.takeOnly("inputs", "peratom");
  args.done();
  if (inputs.empty()) throw InputError("it needs something to reduce");
  const auto results =
      remembered(model.specimen.changes, [&model, inputs, mode, atoms = made.atoms] {
        const Descending deeper(model);
        Values all;
        for (const Formula& input : inputs) all.push_back(reduced(model, input, atoms, mode));
        return all;
      });
  made.quantity.offer(inputs.size(), results);
  if (mode.starts_with("sum")) made.quantity.makeExtensive();
}

void reduceRegionStyle(Model& model, Arguments& args, const NewCompute& made) {
  reduceStyle(
      model, args,
      {made.id, made.group, made.atoms & model.region(args.word("the region")), made.quantity});
}

}  // namespace

ComputeStyles totalStyles() {
  return {{"temp", tempStyle},
          {"temp/com", tempComStyle},
          {"temp/partial", tempPartialStyle},
          {"temp/region", tempRegionStyle},
          {"pressure", pressureStyle},
          {"pe", peStyle},
          {"ke", keStyle},
          {"gyration", gyrationStyle},
          {"com", comStyle},
          {"momentum", momentumStyle},
          {"msd", msdStyle},
          {"group/group", groupGroupStyle},
          {"heat/flux", heatFluxStyle},
          {"rdf", rdfStyle},
          {"reduce", reduceStyle},
          {"reduce/region", reduceRegionStyle}};
}

}  // namespace comd::script
