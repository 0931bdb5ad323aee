// The values of formulas, in the script's units. All ranks make every call together, and all throw
// InputError.
#pragma once

#include "script/model/model.hpp"

namespace comd::script {

double valueOf(Model& model, const Formula& formula);
/// For this rank's atoms. Those that `matter` must have finite values.
Values valuesOfAtoms(Model& model, const Formula& formula, const std::vector<bool>& matter);
Values vectorOf(Model& model, const Formula& formula);

/// What ${name} gives.
std::string textOf(Model& model, const std::string& variable);
/// With all its $ replaced.
std::string substituted(Model& model, std::string_view text);

/// Lives while a compute works out formulas, which might lead back to it.
class Descending {
 public:
  explicit Descending(Model& model) : depth_(model.computesUnderWay) {
    if (++depth_ > deepestNesting) throw InputError("a compute depends on itself");
  }
  ~Descending() { --depth_; }
  Descending(const Descending&) = delete;
  Descending& operator=(const Descending&) = delete;

 private:
  int& depth_;
};

/// Throws Unsupported for a keyword or a function that there is not.
void requireKnownNames(const Formula& formula);

}  // namespace comd::script
