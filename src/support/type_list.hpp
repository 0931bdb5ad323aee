#pragma once

#include <utility>

#include "support/portable.hpp"

namespace comd {

template <class... Types>
struct TypeList {
  static constexpr int size = sizeof...(Types);

  template <class... More>
  TypeList<Types..., More...> operator+(TypeList<More...> /*more*/) const {
    return {};
  }

  /// Calls `visit` with the object at `bytes`, whose type has that number in the list.
  template <class Visitor>
  COMD_INLINE static void visit(int number, const void* bytes, const Visitor& visit) {
    int next = 0;
    (void)((number == next++ && (visit(*static_cast<const Types*>(bytes)), true)) || ...);
  }
};

template <class... Lists>
using Joined = decltype((TypeList<>{} + ... + Lists{}));

}  // namespace comd
