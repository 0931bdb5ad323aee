// What a back end supplies. Sorting, ghosts, migration and the time step are written once, as
// templates over this concept, so most of the code that runs on a GPU has run on a CPU too.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "backend/device.hpp"
#include "support/portable.hpp"

namespace comd {

/// A value that threads and ranks combine. The order must not matter, and `T{}` must be neutral.
template <class T>
concept Mergeable = std::is_trivially_copyable_v<T> && requires(T into, const T& from) {
  into.merge(from);
};

template <class T>
struct Total {
  T value{};
  COMD_INLINE void merge(const Total& other) { value += other.value; }
};

/// These stand, in the concept below, for the lambdas that the algorithms pass.
namespace archetype {
using Sum = Total<int>;
struct Body {
  COMD_INLINE void operator()(std::size_t /*item*/) const {}
  COMD_INLINE void operator()(std::size_t /*item*/, Sum& /*part*/) const {}
};
}  // namespace archetype

// clang-format off
template <class B>
concept Backend = std::derived_from<B, Device> &&
    requires(B& backend, std::size_t count, archetype::Body body, std::uint32_t* numbers,
             typename B::template Reduction<archetype::Sum>& reduction) {
  // Calls body(i) for each i below count, in any order.
  backend.forEach(count, body);
  // Replaces each number by the sum of those before it.
  backend.exclusiveScan(numbers, count);
  // Calls body(i, part) for each i, and may return before that is done.
  reduction.start(count, body);
  // Waits, and merges all the parts.
  { reduction.finish() } -> std::same_as<archetype::Sum>;
  // Within a body: adds one, and returns what was there.
  { B::atomicIncrement(numbers) } -> std::same_as<std::uint32_t>;
  // Whether those calls all come one after the other.
  { backend.isOneThread() } -> std::same_as<bool>;
  // How many calls of a forEach should share a short row of items.
  { B::rowLanes } -> std::convertible_to<unsigned>;
  // How many neighbouring atoms one call should integrate.
  { B::runLength } -> std::convertible_to<std::size_t>;
};
// clang-format on

template <Mergeable T, Backend B, class Body>
T reduce(B& backend, std::size_t count, const Body& body) {
  typename B::template Reduction<T> reduction(backend);
  reduction.start(count, body);
  return reduction.finish();
}

}  // namespace comd
