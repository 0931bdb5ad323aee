// What the parts of the native module share. python/comd/_native.pyi states its interface.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <vector>

#include "api/study.hpp"
#include "formats/structure_file.hpp"

namespace comd::python {

namespace nb = nanobind;

void bindConfig(nb::module_& module);
void bindSimulation(nb::module_& module);
void bindCalculator(nb::module_& module);

/// One share of a comd._atoms.Arrays. Throws InputError.
std::shared_ptr<const Structure> structureOf(nb::handle arrays, Share share);
/// It needs the GIL.
Caller thisCaller();

/// A study's memory as plain Python values, for a pickle, and back. That lacks a caller's atoms.
nb::dict storedForm(const Study::Memory& memory);
Study::Memory memoryFrom(const nb::dict& stored);

/// Paths go to the library as the bytes that the system knows them by.
std::string bytesOf(nb::handle text);

/// A path or an element's name need not be UTF-8.
nb::object textOf(const std::string& bytes);
nb::list textsOf(const std::vector<std::string>& texts);

/// Hands `values` to NumPy, without a copy, as rows of `Number`s.
template <class Number, class Item>
nb::object toNumpy(std::vector<Item> values) {
  constexpr std::size_t width =
      sizeof(Item) / sizeof(Number);  // NOLINT(bugprone-sizeof-expression)
  auto* kept = new std::vector<Item>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* all) noexcept { delete static_cast<std::vector<Item>*>(all); });
  const std::array shape{kept->size(), width};
  return nb::ndarray<nb::numpy, Number>(kept->data(), width > 1 ? 2 : 1, shape.data(), owner)
      .cast();
}

}  // namespace comd::python
