#include "parts/part.hpp"

#include <fmt/ranges.h>

#include <cctype>

#include "parts/fix.hpp"
#include "parts/monte_carlo.hpp"

namespace comd {

OwnedPart::OwnedPart(std::unique_ptr<Part> part) : part_(std::move(part)) {}
OwnedPart::OwnedPart(const OwnedPart& other) { *this = other; }
OwnedPart::~OwnedPart() = default;

OwnedPart& OwnedPart::operator=(const OwnedPart& other) {
  if (this != &other) part_ = other.part_ ? other.part_->clone() : nullptr;
  return *this;
}

Fields Part::allParameters() { return Fields{{"name", &name}, {"atoms", &atoms}} + parameters(); }

Fields Part::allState() {
  return Fields{{"first_step", &firstStep},
                {"first_time_fs", &firstTime},
                {"memory", &memory},
                {"is_anchor_fresh", &isAnchorFresh},
                {"booked_work", &account.booked},
                {"work_ahead", &account.ahead},
                {"exerted", &account.force},
                {"met", &account.met},
                {"energy", &account.energy}} +
         state();
}

void forEachWithin(Part& part,
                   const std::function<void(Part&)>& visit) {  // NOLINT(misc-no-recursion)
  for (const Field& field : part.parameters()) {
    const auto* owned = std::get_if<OwnedPart*>(&field.value);
    if (owned != nullptr && (*owned)->get() != nullptr) forEachWithin(*(*owned)->get(), visit);
  }
  visit(part);
}

namespace {

/// Calls `visit(member of one, member of other)` for the fields of two parts of one kind.
void inPairs(const Fields& one, const Fields& other, const auto& visit) {
  for (std::size_t k = 0; k < one.size(); ++k) {
    std::visit([&]<class T>(T* mine) { visit(*mine, *std::get<T*>(other[k].value)); },
               one[k].value);
  }
}

}  // namespace

bool Part::hasParametersOf(const Part& other) const {
  bool same = std::string_view(kind()) == other.kind();
  if (same)
    inPairs(clone()->allParameters(), other.clone()->allParameters(),
            [&](const auto& mine, const auto& theirs) { same = same && mine == theirs; });
  return same;
}

void Part::takeStateOf(const Part& other) {
  inPairs(allState(), other.clone()->allState(),
          [](auto& mine, const auto& theirs) { mine = theirs; });
}

std::string Part::label() const {
  if (isImplied()) return name;
  return name.empty() || name == kind() ? kind() : fmt::format("{} '{}'", kind(), name);
}

std::uint32_t speciesNamed(const std::string& element, const Settings& settings) {
  const auto found = std::ranges::find(settings.elements, element);
  if (found == settings.elements.end()) {
    throw InputError("the element {} is not among those in use, {}", element,
                     fmt::join(settings.elements, ", "));
  }
  return found - settings.elements.begin();
}

void requireElements(const Names& elements, const Settings& settings) {
  for (const std::string& element : elements) {
    speciesNamed(element, settings);
    if (std::ranges::count(elements, element) > 1) throw InputError("it names {} twice", element);
  }
}

Names plainNames(const Names& elements) {
  Names plain = elements, names;
  for (std::string& stem : plain) {
    std::ranges::replace_if(
        stem, [](unsigned char letter) { return letter > 127 || std::isalnum(letter) == 0; }, '_');
  }
  for (const std::string& stem : plain) {
    std::string name = stem;
    const auto isTaken = [&] {
      return std::ranges::count(names, name) > 0 ||
             (name != stem && std::ranges::count(plain, name) > 0);
    };
    for (int number = 2; isTaken(); ++number) name = stem + "_" + std::to_string(number);
    names.push_back(name);
  }
  return names;
}

void requireOpenFaces(const Axes& low, const Axes& high, const Box& box) {
  if (low == Axes{} && high == Axes{}) throw InputError("it needs some faces");
  for (int axis = 0; axis < 3; ++axis) {
    if ((low[axis] || high[axis]) && box.periodic()[axis])
      throw InputError("the box is periodic along {}, and has no faces there",
                       componentNames[axis]);
  }
}

namespace {

void addNeedsOf(const Part& part, PartNeeds& needs) {
  const Role role = part.role();
  needs.unwraps |= role.unwraps || role.anchors;
  if (role.anchors && part.memory >= 0) needs.anchors |= 1U << part.memory;
  const int slots = role.anchors ? 1 : role.memories;
  if (slots > 0) needs.memories = std::max(needs.memories, static_cast<int>(part.memory) + slots);
}

}  // namespace

PartNeeds needsOf(const Parts& parts, bool minimizes) {
  PartNeeds needs;
  for (const auto& part : parts) {
    forEachWithin(*part->clone(), [&](const Part& one) { addNeedsOf(one, needs); });
    const bool isMonteCarlo = dynamic_cast<const MonteCarlo*>(part.get()) != nullptr;
    needs.changesElements |= isMonteCarlo;
    needs.editsAtoms |= dynamic_cast<const Edit*>(part.get()) != nullptr && !isMonteCarlo;
    const auto* fix = dynamic_cast<const Fix*>(part.get());
    if (fix == nullptr || !fix->actsIn(minimizes)) continue;
    const Role role = fix->role();
    needs.hasFixes = true;
    needs.pushes |= role.pushes;
    needs.limitsMoves |= role.limitsMoves;
    needs.setsTimeStep |= role.setsTimeStep;
    needs.changesBox |= role.reshapes != TriangleOf<bool>{};
    if (const auto load = fix->loadOnMinimum()) needs.load = load;
  }
  return needs;
}

void forEachSchedule(Part& part,
                     const std::function<void(std::string_view, const Schedule&)>& visit) {
  for (const Field& field : part.parameters()) {
    const auto visitMaybe = [&](const MaybeSchedule& value) {
      value ? visit(field.name, *value) : void();
    };
    std::visit(
        [&]<class T>(T* value) {
          if constexpr (std::is_same_v<T, Schedule> || std::is_same_v<T, MaybeSchedule>)
            visitMaybe(*value);
          if constexpr (std::is_same_v<T, Triple<MaybeSchedule>> ||
                        std::is_same_v<T, TriangleOf<MaybeSchedule>>) {
            for (std::size_t k = 0; k < sizeof(T) / sizeof(MaybeSchedule); ++k)
              visitMaybe((*value)[static_cast<int>(k)]);
          }
        },
        field.value);
  }
}

}  // namespace comd
