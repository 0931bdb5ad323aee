#include "parts/kinds.hpp"

#include "parts/catalog.hpp"

namespace comd {
namespace {

template <class... Kinds>
std::map<std::string, OwnedPart> oneOfEach(TypeList<Kinds...> /*kinds*/) {
  std::map<std::string, OwnedPart> parts;
  (parts.try_emplace(Kinds::key, std::make_unique<Kinds>()), ...);
  return parts;
}

template <class... Actions>
int placeAmong(TypeList<Actions...> /*actions*/, std::type_index type) {
  const std::array<std::type_index, sizeof...(Actions)> types{typeid(Actions)...};
  const auto place = std::ranges::find(types, type);
  if (place == types.end())
    throw std::logic_error(fmt::format("no part lists {} among its Actions", type.name()));
  return static_cast<int>(place - types.begin());
}

}  // namespace

const std::map<std::string, OwnedPart>& partKinds() {
  static const auto kinds = oneOfEach(Joined<AllFixes, AllComputes, AllEdits>{});
  return kinds;
}

bool seesNeighbors(const Entry& entry) {
  bool sees = false;
  AllActions::visit(entry.action, &entry + 1,
                    [&]<class A>(const A& /*action*/) { sees = !IsReading<A>; });
  return sees;
}

int actionNumber(std::type_index type) { return placeAmong(AllActions{}, type); }

}  // namespace comd
