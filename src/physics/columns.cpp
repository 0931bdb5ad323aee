#include "physics/columns.hpp"

#include <cstring>

namespace comd {
namespace {

template <class T>
ColumnInfo describeColumn(ColumnTraits traits, Column column, std::string_view name,
                          std::size_t inView) {
  using Number = typename ColumnOf<T>::Number;
  if (traits.section.empty()) traits.section = name;
  return {traits,         column,
          name,           std::is_same_v<T, Number> ? 1 : 3,
          sizeof(Number), std::is_floating_point_v<Number>,
          inView};
}

template <auto member, class T>
ColumnInfo asState(ColumnInfo info, std::size_t inRecord) {
  static_assert(sizeof(typename ColumnOf<T>::Number) != 2,
                "halos carry numbers of 1, 4 or 8 bytes");
  info.inRecord = inRecord;
  info.recordBytes = sizeof(InRecord<T>);
  info.numberOf = [](const AtomState& atom, [[maybe_unused]] int axis) {
    if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<double>(atom.*member);
    } else {
      return static_cast<double>((atom.*member)[axis]);
    }
  };
  return info;
}

}  // namespace

std::byte* ColumnInfo::arrayIn(const AtomView& view, int axis) const {
  std::byte* array = nullptr;
  std::memcpy(&array, reinterpret_cast<const char*>(&view) + inView + axis * sizeof array,
              sizeof array);
  return array;
}

void ColumnInfo::setArray(AtomView& view, int axis, std::byte* array) const {
  std::memcpy(reinterpret_cast<char*>(&view) + inView + axis * sizeof array, &array, sizeof array);
}

const std::vector<ColumnInfo>& allColumns() {
  static const std::vector<ColumnInfo> columns{
#define DESCRIBED(Type, name, ...) \
  describeColumn<Type>({__VA_ARGS__}, Column::name, #name, offsetof(AtomView, name))
#define STATE(Type, name, ...) \
  asState<&AtomState::name, Type>(DESCRIBED(Type, name, __VA_ARGS__), offsetof(AtomState, name)),
#define OPTIONAL_STATE(Type, name, when, ...) STATE(Type, name, __VA_ARGS__)
#define RESULT(Type, name, ...) DESCRIBED(Type, name, __VA_ARGS__),
#include "physics/columns.inc"
#undef DESCRIBED
  };
  return columns;
}

ColumnSet stateColumns(const Settings& settings, bool holdsAtoms) {
  ColumnSet columns;
#define STATE(Type, name, ...) columns.add(Column::name);
#define OPTIONAL_STATE(Type, name, when, ...) \
  if (when) columns.add(Column::name);
#define RESULT(...)
#include "physics/columns.inc"
  return columns;
}

}  // namespace comd
