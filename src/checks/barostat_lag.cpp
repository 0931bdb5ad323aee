#include "checks/barostat_lag.hpp"

#include <fmt/core.h>

#include <cmath>

namespace comd {

void judgeLag(const MethodSettings& method, const BarostatLag& lag, Verdict& verdict) {
  constexpr double allowed = 0.1;  // GPa
  constexpr double deviations = 3;
  if (!method.straining || !method.load || lag.turns == 0) return;
  int worst = 0;
  for (int k = 1; k < componentCount; ++k) {
    if (std::abs(lag.sum[k]) > std::abs(lag.sum[worst])) worst = k;
  }
  const auto turns = static_cast<double>(lag.turns);
  const double mean = std::abs(lag.sum[worst]) / turns;
  if (mean <= allowed + deviations * std::sqrt(lag.variance) / turns) return;
  const bool canShorten = method.load->damping > shortestDampingInSteps * method.timeStep;
  verdict.warn(fmt::format(
      "the barostat lags behind the strain: in {} the pressure was {:.2g} GPa from its target on "
      "average; give {}a shorter --pressure-damping than {:g} fs, or a lower --strain-rate",
      componentNames[worst], mean, canShorten ? "" : "a smaller time step (-D) and ",
      method.load->damping));
}

}  // namespace comd
