#include "checks/barostat_lag.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace comd {

void judgeLag(const Settings& method, const BarostatLag& lag, Verdict& verdict) {
  constexpr double allowed = 0.1;  // GPa
  constexpr double deviations = 3;
  if (!method.straining || !method.pressureControl || lag.turns == 0) return;
  const auto turns = static_cast<double>(lag.turns);
  const double noise = std::sqrt(lag.variance) / turns;  // GPa, of one component's mean
  std::string where;
  double worst = 0;
  const auto weigh = [&](const std::string& name, double sum, double components) {
    const double mean = std::abs(sum) / components / turns;
    if (mean <= std::max(worst, allowed + deviations * noise / std::sqrt(components))) return;
    where = name;
    worst = mean;
  };
  for (int k = 0; k < componentCount; ++k) weigh(std::string(componentNames[k]), lag.sum[k], 1);
  // Edges mostly lag together, and their mean has less noise.
  const Axes& edges = method.pressureControl->yields.diagonal;
  if (edges != Axes{}) weigh("the free edges", trace(lag.sum), edges.x + edges.y + edges.z);
  if (where.empty()) return;
  const bool canShorten =
      method.pressureControl->damping > shortestDampingInSteps * method.timeStep;
  verdict.warn(fmt::format(
      "the barostat lags behind the strain: in {} the pressure was {:.2g} GPa from its target on "
      "average; give {}a shorter --pressure-damping than {:g} fs, or a lower --strain-rate",
      where, worst, canShorten ? "" : "a smaller time step (-D) and ",
      method.pressureControl->damping));
}

}  // namespace comd
