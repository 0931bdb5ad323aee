#pragma once

#include <deque>
#include <optional>

#include "backend/buffer.hpp"

namespace comd {

/// An Evaluator or a SiteEvaluator, with its tables in a back end's memory.
template <class AnyEvaluator>
class PlacedEvaluator {
 public:
  using Maker = std::function<AnyEvaluator(Precision, const TablePlacer&)> Potential::*;

  PlacedEvaluator(Device& memory, Maker make) : memory_(memory), make_(make) {}

  /// The tables stay until those of another potential are asked for.
  const AnyEvaluator& of(const Potential& potential, Precision precision) {
    if (potential_ && potential_->hasTablesOf(potential)) return evaluator_.value();
    tables_.clear();
    potential_ = potential;
    return evaluator_.emplace((potential.*make_)(precision, [&](std::span<const std::byte> table) {
      return static_cast<const void*>(tables_.emplace_back(memory_).upload(table));
    }));
  }

 private:
  Device& memory_;
  Maker make_;
  std::optional<Potential> potential_;
  std::deque<Buffer<std::byte>> tables_;
  std::optional<AnyEvaluator> evaluator_;
};

}  // namespace comd
