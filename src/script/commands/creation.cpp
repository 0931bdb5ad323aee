// The command create_atoms.
#include "parts/crowd.hpp"
#include "script/commands/commands.hpp"
#include "script/commands/park_miller.hpp"
#include "script/model/evaluation.hpp"

namespace comd::script {
namespace {

class Creation {
 public:
  Creation(Model& model, Arguments& args) : model_(model), scale_(model) {
    type_ = model.type(args.word("the type"));
    style_ = args.oneOf("style", {"box", "region", "single", "random"});
    if (style_ == "single") place_ = args.vector("the place");
    if (style_ == "random") {
      count_ = args.integer("the number of atoms");
      seed_ = args.integer("the seed", 1);
    }
    if (style_ == "region" || (style_ == "random" && !args.take("NULL")))
      region_ = model.region(args.word("the region"));
    while (args.more()) readKeyword(args);
    clearance_ = scale_(clearance_, 0);
  }

  std::vector<AtomState> atoms() {
    if (style_ == "random") addAtRandom();
    if (style_ == "box" || style_ == "region") addOnLattice();
    if (style_ == "single") {
      AtomState atom{.position = scale_(place_)};
      if (wraps_) cell().wrap(atom);
      if (model_.ranks.isRoot() && isInBox(atom.position)) add(atom.position, type_);
    }
    number();
    if (seed_ != 0 && style_ != "random") thinOut();
    return std::move(made_);
  }

 private:
  const Cell& cell() const { return model_.specimen.cell(); }

  void readKeyword(Arguments& args) {
    scale_.take(args);
    if (args.take("remap")) wraps_ = args.yesOrNo();
    if (args.take("overlap")) clearance_ = args.number("the distance");
    if (args.take("maxtry")) attempts_ = args.integer("the number of attempts", 1);
    if (args.take("var")) condition_ = args.word("the variable");
    if (args.take("basis")) {
      const std::int64_t site = args.integer("the site of the basis", 1);
      basisTypes_[site - 1] = model_.type(args.word("the type"));
    }
    if (args.take("set")) {
      const int axis = args.axis();
      coordinates_.at(axis) = args.word("the variable");
    }
    for (const bool isRatio : {false, true}) {
      if (!args.take(isRatio ? "ratio" : "subset")) continue;
      if (isRatio) ratio_ = args.number("the ratio");
      if (!isRatio) count_ = args.integer("the number of atoms");
      seed_ = args.integer("the seed", 1);
    }
  }

  /// Of two periodic faces the lower counts, and a site within rounding of one lies on it.
  bool isInBox(const Vec3& place) const {
    const Cell& box = cell();
    const Vec3 at = box.isTriclinic ? box.fractionsOf(place) : place;
    for (int axis = 0; axis < 3; ++axis) {
      const double low = box.isTriclinic ? 0 : box.low[axis],
                   high = box.isTriclinic ? 1 : box.high[axis];
      const bool isSite = style_ != "single" && style_ != "random";
      const double rounding = box.faces[axis] == "pp" && isSite ? 1e-6 * (high - low) : 0;
      if (!(at[axis] >= low - rounding && at[axis] < high - 2 * rounding)) return false;
    }
    return true;
  }

  void add(const Vec3& place, std::size_t type) {
    made_.push_back({.species = static_cast<std::uint32_t>(type), .position = place});
  }

  bool isWanted(const Vec3& place) {
    if (!isInBox(place) || !region_.contains(place, space_)) return false;
    if (condition_.empty()) return true;
    for (int axis = 0; axis < 3; ++axis) {
      if (!coordinates_.at(axis).empty())
        model_.session.variables.setNumber(coordinates_.at(axis),
                                           place[axis] / model_.units.length);
    }
    return valueOf(model_, model_.session.variables[condition_].formula()) != 0;
  }

  /// All ranks work out a variable together, so with one they visit every site.
  void addOnLattice() {
    if (!model_.lattice) throw InputError("there is no lattice");
    const SiteLattice& lattice = *model_.lattice;
    if (!basisTypes_.empty() && basisTypes_.rbegin()->first >= lattice.basisSize())
      throw InputError("the lattice has only {} sites in its basis", lattice.basisSize());
    const Region bounds = region_.bounds().within(cell().bounds());
    const Vec3 size = bounds.size();
    if (std::min({size.x, size.y, size.z}) < -1e-3) return;
    const double cube = lattice.constant * lattice.constant * lattice.constant;
    model_.specimen.requireRoom(product<double>(size) * static_cast<double>(lattice.basisSize()) /
                                (lattice.cellVolume() * cube) *
                                (region_.terms.size() > 1 ? 0.1 : 1));
    std::uint64_t found = 0;
    try {
      lattice.forEachSiteAround(
          bounds, condition_.empty() ? model_.ranks.share() : Share{},
          [&](const Vec3& site, std::size_t basis) {
            if (!isWanted(site)) return;
            const std::size_t type = basisTypes_.contains(basis) ? basisTypes_.at(basis) : type_;
            if (condition_.empty() || found % model_.ranks.size() == model_.ranks.share().index) {
              add(site, type);
              made_.back().id = found;
            }
            found += 1;
          });
    } catch (const PartFailed& failed) {
      throw InputError(std::string(failed.what()));
    }
  }

  void addAtRandom() {
    model_.specimen.requireRoom(static_cast<double>(count_));
    const Region bounds = region_.bounds().within(cell().bounds());
    Crowd crowd(space_, std::max(clearance_, 1e-3));
    if (clearance_ > 0) {
      std::vector<Vec3> places;
      for (const AtomState& atom : model_.specimen.atoms()) places.push_back(atom.position);
      for (const Vec3& place : model_.ranks.gathered<Vec3>(places)) crowd.add(place);
    }
    ParkMiller random(seed_);
    random.skip(30, false);
    const auto wanted = static_cast<std::uint64_t>(count_);
    const Share share = model_.ranks.share();
    for (std::uint64_t k = 0; k < wanted; ++k) {
      for (std::int64_t attempt = 0; attempt < attempts_; ++attempt) {
        Vec3 place;
        for (int axis = 0; axis < 3; ++axis)
          place[axis] = bounds.low[axis] + random.uniform() * bounds.size()[axis];
        if (!isWanted(place) || (clearance_ > 0 && !crowd.near(place).empty())) continue;
        if (clearance_ > 0) crowd.add(place);
        if (k >= share.first(wanted) && k < share.end(wanted)) add(place, type_);
        break;
      }
    }
    if (const std::uint64_t made = model_.ranks.sum(made_.size()); made < wanted)
      model_.log.warn(fmt::format("there was room for only {} of {} atoms", made, wanted));
  }

  void number() {
    const bool areInOrder = condition_.empty() || style_ == "random";
    const std::uint64_t first = model_.specimen.table().idLimit(),
                        before = model_.ranks.sumBefore(made_.size());
    for (std::size_t k = 0; k < made_.size(); ++k)
      made_[k].id = first + (areInOrder ? before + k : made_[k].id);
  }

  void thinOut() {
    AtomTable table(model_.ranks);
    table.atoms = std::move(made_);
    table.arrange();
    const std::uint64_t sites = model_.ranks.sum(table.atoms.size());
    const double wanted =
        ratio_ ? std::floor(*ratio_ * static_cast<double>(sites)) : static_cast<double>(count_);
    if (wanted < 0 || wanted > static_cast<double>(sites))
      throw InputError("there are only {} sites", sites);
    std::vector<bool> stays(table.atoms.size(), true);
    keepSome(stays, table.atoms, static_cast<std::uint64_t>(wanted), seed_, model_.ranks);
    made_.clear();
    for (std::size_t k = 0; k < stays.size(); ++k) {
      if (stays[k]) made_.push_back(table.atoms[k]);
    }
    condition_.clear();
    number();
  }

  Model& model_;
  Space space_ = model_.specimen.cell().space(Precision::fp64);
  LengthScale scale_;
  std::size_t type_;
  std::string style_, condition_;
  std::array<std::string, 3> coordinates_;  // the variables that the condition goes by
  Selection region_;
  Vec3 place_;
  std::map<std::size_t, std::size_t> basisTypes_;
  std::int64_t count_ = 0, seed_ = 0, attempts_ = 1000;
  std::optional<double> ratio_;
  double clearance_ = 0;
  bool wraps_ = false;
  std::vector<AtomState> made_;  // this rank's share
};

void createAtomsCommand(Model& model, Arguments& args) {
  Creation creation(model, args);
  args.done();
  const std::uint64_t before = model.specimen.count();
  model.specimen.add(creation.atoms());
  model.log.say("Created {} atoms", model.specimen.count() - before);
}

}  // namespace

Commands creationCommands() { return {{"create_atoms", createAtomsCommand}}; }

}  // namespace comd::script
