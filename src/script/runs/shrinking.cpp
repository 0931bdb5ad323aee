#include "script/runs/shrinking.hpp"

#include "parts/computes/displacement.hpp"
#include "script/model/keywords.hpp"

namespace comd::script {

Shrinking::Shrinking(Model& model)
    : model_(model), isNeeded_(model.specimen.cell().hasFace("sm") && !model.lists.isBuiltOnce) {
  if (isNeeded_) places_ = model.specimen.spareAnchor();
}

void Shrinking::remember() {
  cell_ = model_.specimen.cell();
  lastBuild_ = model_.clock.step;
  if (!places_) return;
  model_.specimen.simulation().inspect([&](Meter& meter) {
    meter.tabulate({}, ReadUnwrapped{});
    meter.gauges.remember(*places_, 1);
  });
}

void Shrinking::look() {
  if (!isNeeded_) return;
  if (!cell_) remember();
  const Lists lists = model_.span.minimizes ? Lists{} : model_.lists;
  const std::int64_t step = model_.clock.step, age = step - lastBuild_,
                     elapsed = step - model_.span.first;
  const double ofBox = (lengthOf(model_.specimen.cell().low - cell_->low) +
                        lengthOf(model_.specimen.cell().high - cell_->high)) /
                       2;
  double room = -1;  // Å that an atom may still go
  if (lists.checks && places_) {
    const auto displacement = std::make_shared<computes::Displacement>();
    displacement->memory = *places_;
    room = model_.halfSkin() - ofBox - summaryOf(model_, {displacement, 3, 1}, {}).most;
  }
  if (room < 0 && age > 0 && age >= lists.delay &&
      (age % lists.every == 0 || elapsed > 50 * lists.every)) {
    model_.specimen.shrinkWrap();
    remember();
    room = lists.checks ? model_.halfSkin() : 0;
  }
  if (model_.span.minimizes) return;  // which has a row at every step
  const double lightest =
      std::ranges::min(model_.specimen.types, {}, &AtomType::mass).mass * model_.units.mass;
  const double fastest = std::sqrt(2 * highestKineticEnergy(model_) / lightest);
  const double pace = 1.5 * fastest * model_.clock.timeStep +
                      ofBox / static_cast<double>(std::max<std::int64_t>(age, 1));
  const auto safe = static_cast<std::int64_t>(
      std::min(std::max(room, 0.0) / (pace + 1e-9), 10 + 0.1 * static_cast<double>(elapsed)));
  const std::int64_t soonest =
      std::max(step + std::max({safe, elapsed / 50, std::int64_t{1}}) - lastBuild_, lists.delay);
  next = lastBuild_ + nextMultiple(soonest - 1, lists.every);
}

}  // namespace comd::script
